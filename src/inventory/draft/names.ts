import { isJson, type Column, type Table } from '../../stores/postgres/catalog.ts';

/** `createdBy` and `Created By` both become `created_by`. */
export const snake = (name: string): string =>
  name
    .replaceAll(/(?<=[\p{Ll}\d])(?=\p{Lu})|[^\p{L}\d]+/gu, '_')
    .replaceAll(/^_|_$/g, '')
    .toLowerCase();

export const singular = (name: string): string =>
  snake(name)
    .replace(/people$/, 'person')
    .replace(/ies$/, 'y')
    .replace(/(?<=ss|x|ch|sh|status)es$|(?<![su])s$/, '');

/** What one row of the table is called. */
export const nounOf = ({ name }: Table): string => singular(name);

const wordsIn = (text: string): string[] => text.trim().split(/\s+/);

/** Tests for one of the words, each a regular expression, anywhere in a name. */
function having(words: string, end = '(_|$)'): (named: { name: string }) => boolean {
  const pattern = new RegExp(`(^|_)(${wordsIn(words).join('|')})(e?s)?\\d*${end}`);
  return ({ name }) => pattern.test(snake(name));
}

const endingIn = (words: string): ReturnType<typeof having> => having(words, '$');

/** The likeliest name for a table of subjects comes first. */
export const subjectNouns = ['user', 'customer', 'account', 'member', 'person', 'client', 'patient', 'profile'];

export const ownerNouns = [...subjectNouns, 'owner', 'author', 'sender', 'recipient', 'buyer', 'subscriber'];

/** People who act on a row, and do not own it. */
export const roleNouns = wordsIn(
  'actor creator editor reviewer approver moderator assignee inviter referrer watcher follower participant attendee',
);

export const personNouns = [...ownerNouns, ...roleNouns];

export const holdsCredentials = endingIn('session token api_key credential passkey password_reset recovery_code');

export const holdsAccounts = having(
  'invoice payment order refund receipt charge ledger transaction payout credit_note',
);

const groups = 'team org organi[sz]ation company companies store shop tenant household family families';

/** Such a row outlives the member who made it. */
export const holdsGroups = endingIn(`${groups} group channel room bucket`);

export const holdsOtherParties = endingIn(`${groups} employee staff agent admin manager supplier vendor`);

export const holdsDetails = endingIn(
  'address profile contact avatar setting preference person people detail email emailaddress',
);

export const holdsPeople = having(
  `${personNouns.join(' ')} people contact lead guest visitor applicant employee staff log audit history backup import`,
);

const isNamedEmail = endingIn('e_?mail e_?mail_address mail_to');

const isNamedPersonal = having(`
  (first|last|middle|full|given|family|display|nick|user|sur|legal|maiden|customer|contact|billing|shipping)_?name
  e_?mail (tele|cell)?phone(_?number)? mobile msisdn fax address street city postcode postal_?code zip
  birth(day|date)? dob gender ssn passport tax_id vat iban card ip user_agent lat latitude lng lon longitude location
  avatar photo picture bio handle nick password secret token signature file_?name`);

const isNamedFreeText = endingIn('message body note comment content text payload detail data reason subject query');

export const isNamedState = endingIn('status role type kind plan tier locale language currency time_?zone');

export const isNamedHandle = endingIn('user_?name login handle nick(_?name)?');

export const isNamedPhone = endingIn(
  '(phone|telephone|tel|cellphone|cell|mobile|whatsapp)(_?(number|no))? msisdn (to|from)_number',
);

const ownWords = wordsIn(`
  e email emailaddress mail address phone phonenumber telephone tel cellphone cell mobile msisdn number no
  primary secondary backup main alt alternate alternative personal private public login contact notification
  normalized normalised canonical lower verified confirmed sms otp mfa`);

/**
 * Whether a column of addresses or numbers is the row's own, as `primary_email` is and `spouse_phone` is not. No list
 * of relatives is complete, so each word must be a known one, or come from `context`, as `c` does from a key `c_id`.
 */
export function isNamedOwn(column: Column, context: readonly string[]): boolean {
  const known = new Set([...ownWords, ...subjectNouns, ...context.flatMap((name) => snake(name).split('_'))]);
  const words = snake(column.name).replaceAll(/\d/g, '').split('_');
  return words.every((word) => !word || known.has(word) || known.has(singular(word)));
}

/** Deleting such a record lets the application write to the person again. */
export const holdsRefusals = having('opt_?out unsubscribe suppression block_?list deny_?list do_not_[a-z]+');

/** Another system's ID, however much the rest of its name sounds like one of our tables. */
export const isNamedExternal = having(
  'external remote provider oauth stripe paddle paypal braintree chargebee github google apple slack auth0 clerk',
);

export const isNamedPassword = having('password');

export const isNamedCreation = having('created? creation inserted joined registered signed_up signup');

export const holdsText = ({ base }: Column): boolean => (base.element ?? base).isText;

export const isEmail = (column: Column): boolean => holdsText(column) && isNamedEmail(column);

export const isPhone = (column: Column): boolean => holdsText(column) && isNamedPhone(column);

/** `author` for `author_id`, `authorIds` and `author_uuid`. */
export const stemOf = (name: string): string | undefined => /^(.+)_(id|uuid|uid)s?$/.exec(snake(name))?.[1];

export function looksPersonal(column: Column): boolean {
  const { name, labels } = column.base;
  if (['inet', 'macaddr', 'point', 'geography', 'geometry'].includes(name)) return true;
  const describesAnother = /_(at|on|count|type|(?<!tax_)id)$/.test(snake(column.name));
  if (name === 'bool' || (labels && isNamedState(column)) || describesAnother) return false;
  return isNamedPersonal(column) || isEmail(column) || isPhone(column) || (holdsText(column) && isNamedHandle(column));
}

/** Its name and type say nothing of what is inside. */
export const isOpaque = (column: Column): boolean =>
  isJson(column) ||
  ['bytea', 'xml', 'hstore'].includes(column.base.name) ||
  (column.base.element !== undefined && !column.base.element.labels) ||
  (column.base.isText && isNamedFreeText(column));

export const columnsOf = (table: Table): Column[] => [...table.columns.values()];

export const listed = (items: readonly { name: string }[]): string => items.map(({ name }) => name).join(', ');

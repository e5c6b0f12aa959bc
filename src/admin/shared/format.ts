const locale = 'en-GB';
const dates = new Intl.DateTimeFormat(locale, { dateStyle: 'medium' });
const exactDates = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeZone: 'UTC' });
const moments = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' });
const exactMoments = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'long', timeZone: 'UTC' });

export const date = (timestamp: string): string => dates.format(new Date(timestamp));
export const moment = (timestamp: string): string => moments.format(new Date(timestamp));
/** For what is signed, which must read the same in every time zone. */
export const exactMoment = (timestamp: string): string => exactMoments.format(new Date(timestamp));
export const exactDate = (timestamp: string): string => exactDates.format(new Date(timestamp));

export const number = (value: number): string => value.toLocaleString(locale);
export const count = (value: number, noun: string): string => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
/** A version 7 UUID begins with its time, and its first group stays the same for a minute. */
export const shortId = (id: string): string => id.slice(0, id.startsWith('-7', 13) ? 13 : 8);

/** `awaiting_review` becomes "Awaiting review". */
export const words = (code: string): string => code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ');

/** A date field's value for a day counted from today, in UTC. */
export const dayFromToday = (days: number): string =>
  new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
export const startOfDay = (day: string): string => `${day}T00:00:00Z`;

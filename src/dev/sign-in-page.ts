import { demoStaff } from './demo-staff.ts';

const style = `
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; accent-color: #364fc7 }
  main { max-width: 24rem; margin: 10vh auto; padding: 0 1rem }
  h1 { font-size: 1.5rem; margin: 0 }
  fieldset { border: 0; padding: 0; margin: 1.5rem 0 1rem }
  legend { font-weight: 600; padding: 0 }
  label { display: flex; gap: .75rem; align-items: center; cursor: pointer }
  fieldset label { border: 1px solid #8886; border-radius: .5rem; padding: .5rem .75rem; margin-top: .5rem }
  fieldset label:has(:checked) { border-color: #364fc7; background: #364fc714 }
  small { display: block; opacity: .75 }
  button { width: 100%; margin-top: 1.5rem; padding: .6rem; border: 0; border-radius: .5rem; font: inherit;
    font-weight: 600; color: #fff; background: #364fc7; cursor: pointer }`;

function page(title: string, body: string): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
    <title>${title}</title><link rel="icon" href="data:,"><style>${style}</style>
    <main><h1>${title}</h1>${body}</main></html>`;
}

const choices = demoStaff.map(
  ({ id, name, capabilities }, index) => `<label>
    <input type="radio" name="staff" value="${id}"${index === 0 ? ' checked' : ''}>
    <span>${name}<small>May ${capabilities.join(' and ')}</small></span></label>`,
);

export const signInPage = page(
  'Sign in to the Quietus demo',
  `<p>This provider runs on your machine, and asks for no password.</p>
  <form method="post">
    <fieldset><legend>Staff member</legend>${choices.join('')}</fieldset>
    <label><input type="checkbox" name="secondFactor" checked>
      <span>Use a second factor<small>Proposals and reviews need one</small></span></label>
    <button>Sign in</button>
  </form>`,
);

export function failurePage(reason: string): string {
  const text = reason.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return page('Sign-in failed', `<p>${text}</p><p>Go back to Quietus and sign in again.</p>`);
}

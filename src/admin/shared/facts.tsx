import { Fragment, type ReactNode } from 'react';

/** Labels with their values. One without a value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of)
        .filter(([, value]) => Boolean(value))
        .map(([label, value]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd className="typed">{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export function Mono({ children }: { children: ReactNode }): ReactNode {
  return <span className="mono">{children}</span>;
}

/** A message from the API, which marks commands with backticks. */
export function Message({ of }: { of: string }): ReactNode {
  return of.split(/`([^`]+)`/).map((part, index) => (index % 2 === 0 ? part : <Mono key={index}>{part}</Mono>));
}

export function Listing({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <pre className="listing mono" tabIndex={0} role="group" aria-label={label}>
      {children}
    </pre>
  );
}

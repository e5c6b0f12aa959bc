import { createTheme, type CSSVariablesResolver } from '@mantine/core';

export const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: 8,
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  fontFamily: 'Inter Variable, system-ui, sans-serif',
  headings: {
    fontWeight: '650',
    sizes: { h1: { fontSize: '1.5rem' }, h2: { fontSize: '1rem' }, h3: { fontSize: '0.9rem' } },
  },
  components: {
    Text: { defaultProps: { size: 'sm' } },
    Anchor: { defaultProps: { size: 'sm' } },
    List: { defaultProps: { size: 'sm' } },
    Checkbox: { defaultProps: { radius: 'sm' } },
    Modal: { defaultProps: { centered: true, closeButtonProps: { 'aria-label': 'Close' } } },
    Notification: {
      defaultProps: { withBorder: true, closeButtonProps: { 'aria-label': 'Dismiss' } },
      styles: { description: { color: 'var(--mantine-color-dimmed)' } },
    },
  },
});

const readable = (dimmed: string, error: string, anchor: string): Record<string, string> => ({
  '--mantine-color-dimmed': dimmed,
  '--mantine-color-placeholder': dimmed,
  '--mantine-color-error': error,
  '--mantine-color-anchor': anchor,
});

/** Mantine's own greys and reds fall short of WCAG AA. */
export const contrastVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: readable('#5c6470', '#b42323', '#364fc7'),
  dark: readable('#a9adb5', '#ffa8a8', '#a5b4fc'),
});

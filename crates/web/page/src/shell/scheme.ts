// Light or dark: as the system says, until the user chooses.
// The choice is in a cookie, since other storage ends with the server's port.

import { computed, effect, signal } from "@preact/signals";

const YEAR_SECONDS = 365 * 24 * 3600;

export function matches(media: string) {
  const query = matchMedia(media);
  const isTrue = signal(query.matches);
  query.addEventListener("change", () => {
    isTrue.value = query.matches;
  });
  return isTrue;
}

const isSystemDark = matches("(prefers-color-scheme: dark)");
const chosen = signal(/\bkarri-scheme=(light|dark)/.exec(document.cookie)?.[1]);

export const scheme = computed(() =>
  (chosen.value ? chosen.value === "dark" : isSystemDark.value) ? "dark" : "light",
);

effect(() => {
  document.documentElement.dataset.scheme = scheme.value;
});

/** A choice of what the system has anyway goes back to following it. */
export function toggleScheme(): void {
  const other = scheme.value === "dark" ? "light" : "dark";
  chosen.value = (other === "dark") === isSystemDark.value ? undefined : other;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store is missing from some browsers
  document.cookie = `karri-scheme=${chosen.value ?? ""}; max-age=${YEAR_SECONDS}; samesite=strict`;
}

// Light or dark: the system's choice, until the user makes another.

const item = "hotboard.theme";

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(item) ?? "";
}

export function switchTheme() {
  if (localStorage.getItem(item)) localStorage.removeItem(item);
  else localStorage.setItem(item, matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
  applyTheme();
}

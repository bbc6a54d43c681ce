// Light or dark: the system's choice, until the button is pressed.

import { byID } from "./dom.js";

const root = document.documentElement;
root.style.colorScheme = localStorage.getItem("theme") ?? "";

byID("theme").onclick = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", root.style.colorScheme === system ? "" : root.style.colorScheme);
};

// Small helpers for all scripts. Users' text only ever becomes text nodes, never markup.
"use strict";

const byId = (id) => document.getElementById(id);
const counted = (number) => number.toLocaleString("en");
const images = new Map();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function pair(name, value) {
  return element("div", {}, element("dt", {}, name), element("dd", {}, value));
}

function loaded(url) {
  if (!images.has(url)) {
    const image = element("img", { src: url });
    images.set(url, new Promise((resolve) => (image.onload = () => resolve(image))));
  }
  return images.get(url);
}

function decoded(text, Numbers) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = letters.charCodeAt(k);
  return new Numbers(bytes.buffer);
}

function onEscape(action) {
  document.addEventListener("keydown", (event) => event.key === "Escape" && action());
}

// The form that asks for a token.

import { button, placeholder } from "../shared/controls.js";
import { el } from "../shared/dom.js";
import { storeToken } from "../shared/token.js";

const REFUSAL = "This server does not know that token.";

/**
 * @param {boolean} refused Whether the server has just turned a token down.
 * @param {() => void} onToken
 */
export function signInForm(refused, onToken) {
  const field = el("input", {
    type: "password",
    required: "",
    autocomplete: "current-password",
    placeholder: "Token",
    "aria-label": "Token",
  });
  const problem = el("p", { class: "error-text", role: "alert" }, refused && REFUSAL);
  const form = el(
    "form",
    { class: "sign-in" },
    field,
    button("Sign in", null, { tone: "primary" }),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (storeToken(field.value)) {
      onToken();
    } else {
      problem.textContent = REFUSAL;
    }
  });
  requestAnimationFrame(() => field.focus());
  return placeholder(
    "Sign in to your library",
    "Paste your token. Whoever runs this server can make you one, with “tracedeck token add”.",
    form,
    problem,
    "A link to a single trace needs no token.",
  );
}

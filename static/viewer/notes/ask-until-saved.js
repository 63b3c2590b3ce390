// A dialog that comes back until its content is saved or given up, so that no failure loses it.

import { ApiError } from "../../shared/api.js";
import { problemLine } from "../../shared/controls.js";
import { showDialog } from "../../shared/overlays.js";

/**
 * @param {string} heading
 * @param {HTMLElement[]} content
 * @param {() => Promise<unknown>} save
 * @param {(error: ApiError) => string} [explain]
 */
export async function askUntilSaved(heading, content, save, explain = ({ message }) => message) {
  const problem = problemLine();
  while (await showDialog(heading, [...content, problem], { label: "Save", tone: "primary" })) {
    const outcome = await save().catch(ApiError.from);
    if (!(outcome instanceof ApiError)) {
      return;
    }
    problem.textContent = `Not saved: ${explain(outcome)}`;
  }
}

// Sends one parcel. It takes XMLHttpRequest, as fetch tells nothing of an upload's progress.

/** @import { Params } from "../shared/api.js" */
/** @import { Parcel } from "./parcels.js" */
import { ApiError, apiUrl, UNREACHABLE } from "../shared/api.js";
import { authorization } from "../shared/token.js";

const ACCEPTED = 202;

/** @param {Parcel} parcel */
function bodyOf({ isFolder, members }) {
  if (!isFolder) {
    return members[0].file;
  }
  const form = new FormData();
  for (const { path, file } of members) {
    form.append("file", file, path);
  }
  return form;
}

/**
 * @param {Parcel} parcel
 * @param {Params} options
 * @param {AbortSignal} signal
 * @param {(sent: number, total: number) => void} onProgress In bytes.
 * @returns {Promise<void>} Fulfilled when accepted or cancelled; fails with an ApiError.
 */
export function upload(parcel, options, signal, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", apiUrl("traces", { name: parcel.name, ...options }));
    request.setRequestHeader("Authorization", authorization().Authorization);
    request.upload.addEventListener("progress", (event) => onProgress(event.loaded, event.total));
    request.addEventListener("abort", () => resolve());
    request.addEventListener("error", () => reject(new ApiError(UNREACHABLE)));
    request.addEventListener("load", () => {
      if (request.status === ACCEPTED) {
        resolve();
      } else {
        reject(new ApiError(request.status, request.responseText));
      }
    });
    signal.addEventListener("abort", () => request.abort());
    request.send(bodyOf(parcel));
  });
}

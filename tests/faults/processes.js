// What /proc says about the servers that the fault tests start.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** A thread, process or descriptor may go while it is being looked at. */
function unlessGone(read) {
  try {
    return read();
  } catch {
    return "";
  }
}

function statusField(pid, name) {
  const status = unlessGone(() => readFileSync(`/proc/${pid}/status`, "utf8"));
  return Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(status)?.[1]);
}

export function childrenOf(pid) {
  const all = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return all.filter((other) => statusField(other, "PPid") === pid).map(Number);
}

export function usageOf(pid) {
  const targets = readdirSync(`/proc/${pid}/fd`).map((fd) =>
    unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`)),
  );
  return {
    memoryKib: statusField(pid, "RssAnon"),
    threads: statusField(pid, "Threads"),
    descriptors: targets.length,
    sockets: targets.filter((target) => target.startsWith("socket:")).length,
  };
}

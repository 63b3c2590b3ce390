// Turns what was dropped or picked into parcels: the files that go up together as one trace.

/**
 * @typedef {{path: string, file: File}} Member
 * @typedef {{name: string, isFolder: boolean, members: Member[]}} Parcel
 */

const PACKED = /\.(tar|tgz|tbz2?|txz|zip|gz|bz2|xz|zst)$/i;

/**
 * Folders and archives are a trace each. Anything else belongs together, as do an anchor file,
 * its definitions and its folder of events.
 * @param {Parcel[]} parcels
 * @returns {Parcel[]}
 */
function joinLooseFiles(parcels) {
  const loose = parcels.find(({ name, isFolder }) => !isFolder && !PACKED.test(name));
  if (!loose || parcels.length === 1) {
    return parcels;
  }
  const name = loose.name.replace(/(?<=.)\.[^.]*$/, "");
  return [{ name, isFolder: true, members: parcels.flatMap(({ members }) => members) }];
}

/**
 * @param {File[]} files From a file input, with or without `webkitdirectory`.
 * @returns {Parcel[]}
 */
export function parcelsOfPicked(files) {
  const members = files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  if (files[0]?.webkitRelativePath) {
    return [{ name: members[0].path.split("/")[0], isFolder: true, members }];
  }
  return joinLooseFiles(
    members.map((member) => ({ name: member.path, isFolder: false, members: [member] })),
  );
}

/**
 * @param {DataTransfer} transfer Readable only during its drop event.
 * @returns {Promise<Parcel[]>}
 */
export async function parcelsOfDropped(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) {
    return parcelsOfPicked([...transfer.files]);
  }
  const parcels = entries.map(async (entry) => ({
    name: entry.name,
    isFolder: entry.isDirectory,
    members: await membersOf(entry),
  }));
  return joinLooseFiles(await Promise.all(parcels));
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Member[]>}
 */
async function membersOf(entry) {
  if (entry.isFile) {
    const fileEntry = /** @type {FileSystemFileEntry} */ (entry);
    /** @type {File} */
    const file = await new Promise((resolve, reject) => fileEntry.file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const members = [];
  // A reader gives a folder's entries in batches, and an empty one at the end.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) {
      return members.flat();
    }
    members.push(...(await Promise.all(batch.map(membersOf))));
  }
}

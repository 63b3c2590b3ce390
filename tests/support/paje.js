// The header of the Paje files that tests and benchmarks write.

const ENTITY = "Time Type Container";

/** By the word that starts a line. The format's own tools need numbers, so these count from 0. */
const LAYOUTS = {
  containerType: "PajeDefineContainerType Alias Type Name",
  stateType: "PajeDefineStateType Alias Type Name",
  variableType: "PajeDefineVariableType Alias Type Name Color",
  eventType: "PajeDefineEventType Alias Type Name",
  linkType: "PajeDefineLinkType Alias Type StartContainerType EndContainerType Name",
  value: "PajeDefineEntityValue Alias Type Name Color",
  create: "PajeCreateContainer Time Alias Type Container Name",
  destroy: "PajeDestroyContainer Time Type Name",
  set: `PajeSetState ${ENTITY} Value`,
  push: `PajePushState ${ENTITY} Value`,
  pop: `PajePopState ${ENTITY}`,
  reset: `PajeResetState ${ENTITY}`,
  assign: `PajeSetVariable ${ENTITY} Value`,
  add: `PajeAddVariable ${ENTITY} Value`,
  subtract: `PajeSubVariable ${ENTITY} Value`,
  start: `PajeStartLink ${ENTITY} Value StartContainer Key Size`,
  end: `PajeEndLink ${ENTITY} Value EndContainer Key`,
  event: `PajeNewEvent ${ENTITY} Value`,
  task: `PajeSetState ${ENTITY} Value JobId`,
};

const FIELD_TYPES = { Time: "date", Color: "color" };

/** The number that starts each kind of line. */
export const LINE = Object.fromEntries(Object.keys(LAYOUTS).map((word, number) => [word, number]));

export const PAJE_HEADER = Object.values(LAYOUTS)
  .map((layout, number) => {
    const [action, ...fields] = layout.split(" ");
    const lines = fields.map((field) => `% ${field} ${FIELD_TYPES[field] ?? "string"}\n`);
    return `%EventDef ${action} ${number}\n${lines.join("")}%EndEventDef\n`;
  })
  .join("");

/** A whole file from lines that start with a word of LAYOUTS. */
export function pajeText(lines) {
  const numbered = lines.map((line) => line.replace(/^\w+/, (word) => LINE[word] ?? word));
  return `${PAJE_HEADER}${numbered.join("\n")}\n`;
}

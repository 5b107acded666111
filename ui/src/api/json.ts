const longNumber = /[:,[]-?\d{16}/;

/** Reads JSON. A whole number that JavaScript would round, such as an id in a call's arguments, is kept as its digits. */
export function parseJson(text: string): unknown {
  return JSON.parse(text, longNumber.test(text) ? keepDigits : undefined);
}

function keepDigits(_name: string, value: unknown, context?: { source?: string }) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
}

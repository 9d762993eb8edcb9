import { container, withTemplate } from "./samples.ts";

// Small objects with a tag in them, for fixtures.

/** The fields of a container template that prints `value`. */
export const printing = (value: string): object => ({ container: { ...container, args: [value] } });

/** The fields of a call that passes `value`. */
export const passing = (value: string): object => ({ arguments: { parameters: [{ name: "value", value }] } });

/** The fields of a template with an output that is read from `parameter`. */
export const returning = (parameter: string): object => ({
  outputs: { parameters: [{ name: "value", valueFrom: { parameter } }] },
});

/** A Workflow whose entrypoint prints `value`. */
export const prints = (value: string, fields: object = {}): object => withTemplate({ ...printing(value), ...fields });

/** A spec whose entrypoint prints `value`. */
export const specPrinting = (value: string, fields: object = {}): object => ({
  entrypoint: "main",
  templates: [{ name: "main", ...printing(value) }],
  ...fields,
});

/** A Workflow with a template that has these fields, and that nothing calls, so that it needs no arguments. */
export const withUncalled = (fields: object): object => withTemplate({ container }, { name: "job", ...fields });

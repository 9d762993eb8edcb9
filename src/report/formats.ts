/** Apart from the formatters, so that the command line can list the formats without loading them. */
export const FORMATS = ["text", "json", "sarif", "junit", "github", "gitlab"] as const;
export type Format = (typeof FORMATS)[number];

const MEBIBYTE = 1024 * 1024;

/** Input past these is refused. The API server itself takes no object over 3 MiB. */
export const READ_LIMITS = {
  fileBytes: 128 * MEBIBYTE,
  depth: 200,
  /** The characters that aliases may add to one document, counting each value as one more. */
  aliasExpansion: 4 * MEBIBYTE,
} as const;

export function inMebibytes(size: number): string {
  return `${size / MEBIBYTE} MiB`;
}

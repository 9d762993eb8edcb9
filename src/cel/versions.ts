const OLDEST = 30;
const NEWEST = 37;

/** The minor versions whose CEL is known, oldest first. */
export const KUBERNETES_VERSIONS: readonly string[] = Array.from(
  { length: NEWEST - OLDEST + 1 },
  (_, index) => `1.${OLDEST + index}`,
);
export const NEWEST_KUBERNETES: string = `1.${NEWEST}`;
export const VERSION_REMEDY: string = `Give a minor version, "1.${OLDEST}" or later.`;

const numberOf = (version: string): number => Number(/^1\.([1-9]\d+)$/.exec(version)?.[1]);

/** Whether it is a known minor version, or a newer one. */
export const isSupported = (version: string): boolean => numberOf(version) >= OLDEST;

/** 30 for "1.30". A version that is newer than all known is taken for the newest. */
export function minorOf(version: string): number {
  if (!isSupported(version)) throw new RangeError(`unknown Kubernetes version "${version}". ${VERSION_REMEDY}`);
  return Math.min(numberOf(version), NEWEST);
}

/** What to tell the user of a version that is newer than all known. Undefined for any other. */
export function newerVersionNote(version: string): string | undefined {
  return numberOf(version) > NEWEST
    ? `Kubernetes ${version} is newer than this vapsmith knows, so it answers as ${NEWEST_KUBERNETES}`
    : undefined;
}

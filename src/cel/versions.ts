/** The minor versions whose CEL is known, oldest first. */
export const KUBERNETES_VERSIONS: readonly string[] = ["1.30", "1.31", "1.32", "1.33", "1.34"];
export const NEWEST_KUBERNETES: string = "1.34";

/** 30 for "1.30". */
export function minorOf(version: string): number {
  if (!KUBERNETES_VERSIONS.includes(version)) {
    throw new RangeError(`unknown Kubernetes version "${version}"; known are ${KUBERNETES_VERSIONS.join(", ")}`);
  }
  return Number(version.slice("1.".length));
}

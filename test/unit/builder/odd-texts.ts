import fc from "fast-check";
import { check, msg, text } from "vapsmith";

const DIGEST = `sha256:${"ab".repeat(32)}`;

/** Each seed as it is, and then seeds with a few pieces put in, taken out or replaced. */
function damaged(seeds: string[], pieces: string[], count: number): string[] {
  const change = fc.tuple(fc.nat(99), fc.nat(2), fc.constantFrom("", ...pieces));
  const texts = fc.tuple(fc.constantFrom(...seeds), fc.array(change, { minLength: 1, maxLength: 2 }));
  const made = fc.sample(texts, { seed: Number(process.env.TEXT_SEED ?? 1), numRuns: count, unbiased: true });
  const changed = ([seed, changes]) =>
    changes.reduce((so, [at, cut, piece]) => so.toSpliced(at % (so.length + 1), cut, piece), [...seed]).join("");
  return ["", " ", "😀", "a\nb", ...seeds, ...made.map(changed)];
}

export const NETWORKS = ["10.0.0.0/8", "192.168.1.128/25", "0.0.0.0/0", "fd00::/7", "2001:db8::1:0/112", "::/0"];

/** For each kind of text, odd samples and all that the builder can say about one. */
export const READINGS = {
  image: {
    texts: (count) =>
      damaged(
        ["nginx", "a/b:1.2", "localhost:5000/a", `ghcr.io/a/b:c@${DIGEST}`, "[::1]:80/a", "index.docker.io/a"],
        [..."/:@._-A0 ", "__"],
        count,
      ),
    read: (word) => {
      const { registry, repository, name, tag, digest } = word.toImage();
      return msg`${word.isImage()} ${text`${registry}|${repository}|${name}|${tag}|${digest.take(9)}`}`;
    },
  },
  url: {
    texts: (count) =>
      damaged(
        ["https://a.example.com", "HTTP://u:p@A.b:80/c/d?e=f#g", "s3://[fd00::1]:9/x", "a://b/?c#%zz", "/a"],
        [..."/:@?#[]\\% .é0"],
        count,
      ),
    read: (word) => {
      const { scheme, host, port, path, query } = word.toUrl();
      return msg`${word.isUrl()} ${text`${scheme}|${host}|${port}|${path}|${query}`}`;
    },
  },
  network: {
    texts: (count) =>
      damaged(
        [...NETWORKS, "10.1.2.3", "192.168.1.255", "::", "FD00::a", "1:2:3:4:5:6:7:8", "1:2:3:4:5:6::1.2.3.4"].concat([
          "2001:db8::1:ffff",
          "::ffff:10.0.0.1",
          "::ffff:a00:0/104",
          "1:2:3:4:5:6:7::",
        ]),
        [..."0129f.:/%", "::", ":1", ".1"],
        count,
      ),
    read: (word) => msg`${word.isIp()} ${word.isCidr()} ${word.inCidr(...NETWORKS.slice(0, 2), NETWORKS[4])}`,
  },
  timestamp: {
    texts: (count) =>
      damaged(
        ["2024-02-29T23:59:59Z", "2100-02-28T00:00:00.5+05:30", "2000-12-31T12:00:00-23:59"].concat([
          "0001-01-01T00:00:00Z",
          "0001-01-01T00:00:00+01:00",
          "9999-12-31T23:59:59.9999999999Z",
          "9999-12-31T23:59:59-01:00",
        ]),
        [..."012349"],
        count,
      ),
    read: (word) => {
      const [time, other] = [word.toTimestamp(), "2024-03-01T00:59:59+01:00"];
      return msg`${word.isTimestamp()} ${time.lt(other)} ${time.eq(other)} ${time.secondsSince(other)}`;
    },
  },
  quantity: {
    texts: (count) =>
      damaged(["1Gi", "1024Mi", "1.5", "100m", "1e3", "-1", "1e999999999", "8Ei", "Mi"], [..."019.e-+ik "], count),
    read: (word) => {
      const amount = word.toQuantity();
      return msg`${amount.isValid()} ${amount.eq("1Gi")} ${amount.gte(1.5)} ${amount.lte(amount)}`;
    },
  },
  remainder: {
    texts: (count) => damaged(["7", "-7", "0", "-1", "999999999999999999"], [..."019-"], count),
    read: (word, spec) => msg`${word.toInt().mod(3)} ${spec.count.mod(word.toInt())}`,
  },
};

/** A rule that reports its reading of `spec.text`. */
export const reporting =
  (read) =>
  ({ spec }) =>
    check(false, msg`<${read(spec.text, spec)}>`);

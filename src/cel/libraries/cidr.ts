import { BOOL, INT, makeType, STRING } from "../types.ts";
import { sizeOf } from "../values/collections.ts";
import { goQuote } from "../values/text.ts";
import { Box, CelError, NO_OVERLOAD, type Result, type Value } from "../values/value.ts";
import { Address, IP, mappedError, parseAddress, toIp } from "./ip.ts";
import { type Cost, global, type Library, method, scan, scanFirst, scanFirstTwice } from "./library.ts";

const CIDR = makeType("opaque", "net.CIDR");
const FAILED = "network address parse error during conversion from string: ";

class Network extends Box {
  readonly typeName: string = CIDR.name;

  constructor(
    readonly address: Address,
    readonly bits: number,
  ) {
    super();
  }

  override get size(): number {
    return Math.ceil(this.bits / 8);
  }

  equals(other: Value): boolean | CelError {
    return other instanceof Network ? other.bits === this.bits && this.address.equals(other.address) : NO_OVERLOAD;
  }

  toString(): string {
    return `${this.address.toString()}/${this.bits}`;
  }

  override reread(): Result {
    return new CelError(`unsupported conversion to ref.Val: (netip.Prefix)${this.toString()}`);
  }
}

function readNetwork(text: string): Network | string {
  const slash = text.lastIndexOf("/");
  if (slash < 0) return "no '/'";
  const address = parseAddress(text.slice(0, slash));
  if (typeof address === "string") return address;
  if (address.hasZone) return "IPv6 zones cannot be present in a prefix";
  const bits = text.slice(slash + 1);
  if (!/^(?:0|[1-9]\d{0,17})$/.test(bits)) return `bad bits after slash: ${goQuote(bits)}`;
  return Number(bits) > address.width ? "prefix length out of range" : new Network(address, Number(bits));
}

function toCidr(text: string): Network | CelError {
  const network = readNetwork(text);
  if (typeof network === "string")
    return new CelError(`${FAILED}${FAILED}netip.ParsePrefix(${goQuote(text)}): ${network}`);
  return network.address.isMapped ? new CelError(FAILED + mappedError(text)) : network;
}

function containsIp({ address, bits }: Network, other: Address | CelError): Result {
  if (other instanceof CelError) return NO_OVERLOAD;
  return address.width === other.width && address.top(bits) === other.top(bits);
}

/** Before 1.33 the server also wants the other network to start at this one's first address. */
function containsCidr(network: Network, other: Network | CelError, minor: number): Result {
  if (other instanceof CelError) return other;
  if (network.bits > other.bits) return false;
  return minor >= 33 ? containsIp(network, other.address) : masked(network).address.equals(other.address);
}

function masked({ address, bits }: Network): Network {
  return new Network(new Address(address.top(bits) << BigInt(address.width - bits), address.width), bits);
}

const containsCidrCost: Cost = (network) => scan(sizeOf(network) * 2) + scanFirst(network) + 1;
const afterParsing =
  (cost: Cost): Cost =>
  (network, text, result) =>
    cost(network, text, result) + scanFirst(text);

export const cidr: Library = {
  since: 31,
  types: [CIDR],
  overloads: (minor) => [
    global("cidr", [STRING], CIDR, toCidr),
    global("isCIDR", [STRING], BOOL, (text: string) => toCidr(text) instanceof Network),
    global("string", [CIDR], STRING, String),
    method("containsIP", [CIDR, STRING], BOOL, (network: Network, text: string) => containsIp(network, toIp(text)), {
      strictCost: afterParsing(scanFirstTwice),
    }),
    method("containsIP", [CIDR, IP], BOOL, containsIp),
    method(
      "containsCIDR",
      [CIDR, STRING],
      BOOL,
      (network: Network, text: string) => containsCidr(network, toCidr(text), minor),
      {
        strictCost: afterParsing(containsCidrCost),
      },
    ),
    method("containsCIDR", [CIDR, CIDR], BOOL, (network: Network, other: Network) =>
      containsCidr(network, other, minor),
    ),
    method("ip", [CIDR], IP, ({ address }: Network) => address, { strictCost: () => 1 }),
    method("prefixLength", [CIDR], INT, ({ bits }: Network) => bits),
    method("masked", [CIDR], CIDR, masked),
  ],
  strictCosts: { cidr: scanFirst, isCIDR: scanFirst, containsIP: scanFirstTwice, containsCIDR: containsCidrCost },
};

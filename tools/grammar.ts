// The forms from which random expressions are built, by result type.
//   <int>        any expression of that type
//   <bool x=int> the same, with the variable x in scope
//   T, K         one type, and one key type, throughout a form
//   33:          a prefix for forms that need that minor version

const words = (text: string): string[] => text.trim().split(/\s+/);
const lines = (text: string): string[] => text.trim().split(/\s*(?:\n|;;)\s*/);

/** Strings by what they are meant for; about a third of each kind is malformed. */
export const TEXTS: Readonly<Record<string, readonly string[]>> = {
  string: [
    "",
    " ",
    "a",
    "b",
    "ab",
    "a,b,,c",
    "Hello World",
    " padded\t",
    "é",
    "a😀b",
    "\uffff",
    "x\ny",
    'q"\\',
    "12",
    "-7",
    "1.5",
    "true",
    "1e3",
    "0x1p4",
    "1_0",
    "name",
    "k",
    "\u00a0\u0085",
    "reg.example/app:1.2",
    "a somewhat longer text, of forty letters.",
  ],
  pattern: words(
    String.raw`a ^a b$ ^$ . a* a|b [a-z]+ ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$ \w+ \s \S+ \d{1,2} (a|ab)(c|bcd)? [^,]* (?i)hello \pL+ \bW x.y (?s)x.y (?m)^y (a*|b)? .*? [[:alpha:]]+ \Qa.\E ( a** \1 (?=a) [b-a] a{2,1} {{ (?P<n>a) [\w.-]+ \z a{,2} []a] (,|)`,
  ),
  template: [
    "%s",
    "%d",
    "%f",
    "%.2f",
    "%.0f",
    "%e",
    "%.20e",
    "%x",
    "%X",
    "%o",
    "%b",
    "[%s]%%",
    "%s %s",
    "%",
    "%z",
    "%.f",
    "none",
  ],
  durationText: words(`1s 0 -1.5h 1h30m 90m 1ns 1.5us 2ms .5s 1.s 2562047h 2562048h 1d 1 s +3s 1µs 0.0000001s`),
  timeText: words(
    `2025-01-31T12:00:00Z 2024-02-29T23:59:59.123456789Z 1969-12-31T23:59:59.5Z 2025-06-01T01:02:03+05:30 2025-03-09T10:30:00-08:00 0001-01-01T00:00:00Z 9999-12-31T23:59:59Z 2025-02-30T00:00:00Z 2025-01-01 2025-01-01t00:00:00z 2025-01-01T1:00:00,5Z 2025-01-01T00:00:60Z`,
  ),
  zone: words(`UTC America/Los_Angeles Asia/Kolkata +01:00 -08:30 02:00 Nowhere/Land europe/paris a:b`),
  quantityText: words(
    `0 1 -1 500m 1.5 1Ki 1.5Gi 1024Mi 1e3 1E 1E3 12e-2 100n 0.1n 1k 1000m 7Ei 9Ei 100Ti 9223372036854775807 999999999999999999 1e19 Mi . +.5 1K 1ki 1e 1.2.3 1m5 x 0.0 00012M`,
  ),
  urlText: words(
    `https://example.com https://u:p@example.com:8443/a%20b/c?x=1&y=2&x=3#top HTTP://Example.com/é /path?q=a+b http://[::1]:80/ http://[x]/ mailto:a@b //host/p * nope http://a:b/ http://h/%zz http://h/a%2Fb?k;v&=&%41 http://h#f http://h/#%z :x http://h:/a|b file:///etc http://%41/ http://a:1:2`,
  ),
  ipText: words(
    `10.0.0.1 127.0.0.1 0.0.0.0 255.255.255.255 169.254.1.1 224.0.0.9 :: ::1 fe80::1 ff02::1 2001:db8:0:0:1:0:0:1 2001:DB8::A 1:0:2:3:4:5:6:7 ::ffff:1.2.3.4 ::1.2.3.4 fe80::1%eth0 010.0.0.1 1.2.3 1.2.3.256 1..2 1:::2 1::2::3 1:2:3:4:5:6:7:8:9 nope`,
  ),
  cidrText: words(
    `10.0.0.0/8 10.1.2.3/16 0.0.0.0/0 127.0.0.1/32 ::/0 2001:db8::/32 fe80::1/128 10.0.0.0/33 10.0.0.0/08 10.0.0.0 ::ffff:1.2.3.4/120 x/1`,
  ),
  semverText: words(
    `1.2.3 1.10.0 0.0.0 1.2.3-alpha 1.2.3-alpha.1 1.2.3-2 1.2.3+build v1.2.3 1.2 v1 01.02.03 1.2.3-01 1.2.3- 1.2-rc 1.x.3 1.2.3+a_b 1..3`,
  ),
  nameText: [
    ...words(
      `web my-app a.b.c Web -a a- 1a a_b example.com/key a/b/c /a a/ YQ== YQ 2025-01-31 2025-01-31T00:00:00z 123e4567-e89b-12d3-a456-426614174000 /p`,
    ),
    "",
    "a".repeat(64),
  ],
  formatName: words(
    `dns1123Label dns1123Subdomain dns1035Label qualifiedName dns1123LabelPrefix dns1123SubdomainPrefix dns1035LabelPrefix labelValue uri uuid byte date datetime other`,
  ),
};

/** JSON text for the fields of a random object. Each is named after its type. */
export const FIELD_VALUES: Readonly<Record<string, readonly string[]>> = {
  bool: words("true false"),
  int: words("0 1 2 3 -1 7 100 9007199254740993 9223372036854775807 -9223372036854775808"),
  double: words("0.0 1.0 0.5 -2.5 1e3 1234567.891 1e-7 1e300 9223372036854775808"),
  list_int: words("[] [1] [3,1,2] [1,1,2,3,5,8,13,21,34,55,89,144] [1,2.5] [0,null]"),
  list_double: words("[] [0.5,1.0] [2.5,-1e3,1]"),
  list_string: words('[] ["a"] ["b","a","b"] ["name","a😀b",""] ["a",1]'),
  list_bool: words("[] [true] [true,false]"),
  list_map_int: words('[] [{"k":1},{"a":2}] [{"k":1},{},null]'),
  map_int: words('{} {"k":1} {"a":0} {"__proto__":2} {"k":null}'),
  map_string: words('{} {"k":"a"} {"name":"web"} {"constructor":"c"}'),
  map_list_int: words('{} {"k":[1,2]} {"a":[]}'),
  map_map_int: words('{} {"k":{"k":1}} {"k":{"a":1}} {"k":"a"} {"a":{}}'),
};

export const ATOMS: Readonly<Record<string, readonly string[]>> = {
  bool: words("true false request.dryRun"),
  int: words(
    "0 0 1 1 2 3 5 -1 10 0x1F 1000000 9007199254740992 9223372036854775807 -9223372036854775808 variables.int",
  ),
  uint: words("0u 1u 2u 7u 18446744073709551615u"),
  double: words("0.0 -0.0 1.0 .5 2.5 -1.5 0.125 1e6 1e21 123456.789 9007199254740992.0 1e-5 1e308"),
  string: words(
    String.raw`request.operation namespaceObject.metadata.name variables.string r'\d' """a'b""" '\x41\101\u00e9'`,
  ),
  bytes: words(String.raw`b'' b'a' b'ab' b'é' b'\xff' b'a_longer_run_of_bytes'`),
  list_string: words("request.userInfo.groups variables.strings"),
  list_int: words("variables.ints"),
  optional_int: words("variables.maybe"),
};

export const VARIABLES: Readonly<Record<string, string>> = {
  int: "int(object.spec.int)",
  string: "string(object.spec.string)",
  strings: "object.spec.list_string.map(s, string(s))",
  ints: "object.spec.list_int",
  maybe: "object.spec.map_int.?k",
};

/** Maps have at most one key wherever they are walked, since the server walks them in random order. */
export const FORMS: Readonly<Record<string, readonly string[]>> = {
  T: lines(`
    <bool> ? <T> : <T> ;; <bool> ? <T> : <T> ;; <list_T>[<int>] ;; <list_T>[0] ;; <map_T>.k ;; <map_T>[<string>]
    <optional_T>.orValue(<T>) ;; <optional_T>.value() ;; {<K>: <T>}[<K>] ;; {1: <T>, 2: <T>}[<int>]
    [<int>].map(x, <T x=int>)[0] ;; [<T>].map(y, <T y=T>)[0] ;; <map_T>.?k.orValue(<T>)`),
  bool: lines(`
    <bool> && <bool> ;; <bool> || <bool> ;; <bool> && <bool> || <bool> && <bool> && <bool> ;; !<bool> ;; !!<bool>
    <T> == <T> ;; <T> != <T> ;; <T> == <T> ;; <T> == null ;; <ordered> ;; <ordered> ;; <T> in <list_T> ;; <T> in []
    <K> in {<K>: 1} ;; <string> in <map_T> ;; <string> in ['a', 'b'] ;; dyn(<double>) in [0, 1, 2] ;; dyn(<int>) == <double>
    has(<map_T>.k) ;; has(<map_map_int>.k.k) ;; has(<map_map_int>.?k.k) ;; <optional_T>.hasValue() ;; bool(<string>)
    type(<T>) == map ;; type(<T>) == type(<int>) ;; type(<T>) in [int, int] ;; type(<T>) != string
    object.spec.list_int.filter(x, <bool x=int>) == [] ;; [0, 1, 2].exists_one(x, <bool x=int>) ;; <list_map_int>.exists(m, <bool m=map_int>)
    <list_T>.all(x, <bool x=T>) ;; <list_T>.exists(y, <bool y=T>) ;; <list_T>.exists_one(x, <bool x=T>)
    <map_T>.all(k, <bool k=string>) ;; <map_T>.exists(k, <bool k=string>)
    33:<list_T>.all(i, v, <bool i=int v=T>) ;; 33:<map_T>.exists(k, v, <bool k=string v=T>) ;; 33:<list_T>.existsOne(i, v, <bool i=int v=T>)
    <string>.contains(<string>) ;; <string>.startsWith(<string>) ;; <string>.endsWith(<string>)
    <string>.matches(<pattern>) ;; matches(<string>, <pattern>) ;; <list_T>.isSorted()
    sets.contains(<list_T>, <list_T>) ;; sets.equivalent(<list_T>, <list_T>) ;; sets.intersects(<list_T>, <list_T>)
    isURL(<urlText>) ;; <url> == <url> ;; isQuantity(<quantityText>) ;; <quantity>.isInteger() ;; <quantity> == <quantity>
    <quantity>.isLessThan(<quantity>) ;; <quantity>.isGreaterThan(<quantity>) ;; <quantity> != <quantity>
    31:isIP(<ipText>) ;; 31:isCIDR(<cidrText>) ;; 31:ip.isCanonical(<ipText>) ;; 31:<ip> == <ip> ;; 31:<cidr> != <cidr>
    31:[<ip>].all(a, a.isLoopback() || a.isUnspecified() || a.isLinkLocalUnicast() || a.isLinkLocalMulticast()) ;; 31:<ip>.isGlobalUnicast()
    31:<cidr>.containsIP(<ip>) ;; 31:<cidr>.containsIP(<ipText>) ;; 31:<cidr>.containsCIDR(<cidr>) ;; 31:<cidr>.containsCIDR(<cidrText>)
    34:isSemver(<semverText>) ;; 34:isSemver(<semverText>, <bool>) ;; 34:<semver>.isLessThan(<semver>) ;; 34:<semver> == <semver>
    authorizer.group(<string>).resource(<string>).namespace('a').check('get').allowed()`),
  ordered: ["int", "uint", "double", "string", "bytes", "bool", "duration", "timestamp"]
    .flatMap((type) => words("< <= > >=").map((operator) => `<${type}> ${operator} <${type}>`))
    .concat("<int> < <double>", "<double> >= <uint>", "<uint> > <int>"),
  int: lines(`
    <int> + <int> ;; <int> - <int> ;; <int> * <int> ;; <int> / <int> ;; <int> % <int> ;; -<int>
    size(<string>) ;; <list_T>.size() ;; size(<map_T>) ;; size(<bytes>)
    int(<double>) ;; int(<string>) ;; int(<uint>) ;; int(<timestamp>) ;; int(<duration>)
    <string>.indexOf(<string>) ;; <string>.indexOf(<string>, <int>) ;; <string>.lastIndexOf(<string>) ;; <string>.lastIndexOf(<string>, <int>)
    <list_T>.indexOf(<T>) ;; <list_T>.lastIndexOf(<T>) ;; <list_int>.sum() ;; <list_int>.min() ;; <list_int>.max()
    <timestamp>.getFullYear() ;; <timestamp>.getMonth(<zone>) ;; <timestamp>.getDayOfYear(<zone>) ;; <timestamp>.getDate() ;; <timestamp>.getDayOfMonth()
    <timestamp>.getDayOfWeek() ;; <timestamp>.getHours(<zone>) ;; <timestamp>.getMinutes(<zone>) ;; <timestamp>.getMilliseconds()
    <duration>.getHours() ;; <duration>.getSeconds() ;; <duration>.getMilliseconds()
    <quantity>.asInteger() ;; sign(<quantity>) ;; <quantity>.compareTo(<quantity>)
    31:<ip>.family() ;; 31:<cidr>.prefixLength() ;; 34:<semver>.compareTo(<semver>) ;; 34:<semver>.minor()`),
  uint: lines(
    `<uint> + <uint> ;; <uint> - <uint> ;; <uint> * <uint> ;; <uint> / <uint> ;; <uint> % <uint> ;; uint(<int>) ;; uint(<double>) ;; uint(<string>)`,
  ),
  double: lines(`
    <double> + <double> ;; <double> - <double> ;; <double> * <double> ;; <double> / <double> ;; -<double>
    double(<int>) ;; double(<uint>) ;; double(<string>) ;; <list_double>.sum() ;; <list_double>.max() ;; <quantity>.asApproximateFloat()`),
  string: lines(`
    <string> + <string> ;; string(<T>) ;; string(<double>) ;; string(<timestamp>) ;; string(<duration>) ;; string(<bytes>)
    <string>.charAt(<int>) ;; <string>.lowerAscii() ;; <string>.upperAscii() ;; <string>.trim() ;; strings.quote(<string>)
    <string>.substring(<int>) ;; <string>.substring(<int>, <int>) ;; <string>.replace(<string>, <string>) ;; <string>.replace(<string>, <string>, <int>)
    <list_string>.join() ;; <list_string>.join(<string>) ;; <list_string>.min() ;; <string>.find(<pattern>)
    <template>.format([<T>]) ;; <template>.format([<double>]) ;; <template>.format(<list_T>) ;; '%s and %s'.format([<T>, <int>])
    '%s'.format([{'b': <T>, 'a': <T>}]) ;; '%s'.format([[<T>]])
    <url>.getScheme() ;; <url>.getHost() ;; <url>.getHostname() ;; <url>.getPort() ;; <url>.getEscapedPath() ;; '%s'.format([<url>.getQuery()])
    31:string(<ip>) ;; 31:string(<cidr>)`),
  bytes: lines(`<bytes> + <bytes> ;; bytes(<string>)`),
  duration: lines(
    `duration(<durationText>) ;; <duration> + <duration> ;; <duration> - <duration> ;; <timestamp> - <timestamp> ;; <list_duration>.sum()`,
  ),
  timestamp: lines(
    `timestamp(<timeText>) ;; timestamp(<int>) ;; <timestamp> + <duration> ;; <duration> + <timestamp> ;; <timestamp> - <duration>`,
  ),
  quantity: lines(
    `quantity(<quantityText>) ;; quantity(<quantityText>).add(<quantity>) ;; quantity(<quantityText>).sub(<quantity>) ;; quantity(<quantityText>).add(<int>)`,
  ),
  url: lines(`url(<urlText>)`),
  ip: lines(`ip(<ipText>) ;; <cidr>.ip()`),
  cidr: lines(`cidr(<cidrText>) ;; <cidr>.masked()`),
  semver: lines(`semver(<semverText>) ;; semver(<semverText>, true)`),
  list_T: lines(`
    [<T>] ;; [<T>, <T>, <T>] ;; [] ;; [?<optional_T>, <T>] ;; <list_T> + <list_T> ;; <list_T>.filter(x, <bool x=T>)
    [2, 0, 1].map(x, <bool x=int>, <T x=int>) ;; object.spec.list_map_int.map(m, <bool m=map_int>, <T m=map_int>)
    <list_int>.map(x, <T x=int>) ;; <list_string>.map(y, <bool y=string>, <T y=string>) ;; <map_int>.map(k, <T k=string>)
    33:<list_T>.transformList(i, v, <T i=int v=T>) ;; 33:<map_T>.transformList(k, v, <bool k=string>, <T v=T>) ;; 33:[<optional_T>].unwrapOpt()
    35:<list_T>.sort() ;; 35:<list_T>.sortBy(x, <int x=T>) ;; 35:<list_T>.sortBy(x, <string x=T>) ;; 35:<list_T>.distinct() ;; 35:<list_T>.reverse()
    35:<list_T>.slice(<int>, <int>) ;; 35:[<list_T>, <list_T>].flatten() ;; 35:<list_T>.flatten(<int> % 3) ;; 35:lists.range(<int> % 5).map(x, <T x=int>)`),
  list_string:
    lines(`<string>.split(<string>) ;; <string>.split(<string>, <int>) ;; <string>.findAll(<pattern>) ;; <string>.findAll(<pattern>, <int>)
    32:format.named(<formatName>).value().validate(<nameText>).orValue([]) ;; 32:format.qualifiedName().validate(<nameText>).value()`),
  map_T: lines(`
    {'k': <T>} ;; {<string>: <T>} ;; {} ;; {?'k': <optional_T>}
    33:<map_T>.transformMap(k, v, <T k=string v=T>) ;; 33:<map_T>.transformMap(k, v, <bool v=T>, v) ;; 33:<list_T>.transformMapEntry(i, v, {'k': <T v=T>})`),
  optional_T: lines(`
    optional.of(<T>) ;; optional.none() ;; optional.ofNonZeroValue(<T>) ;; <map_T>.?k ;; <map_T>[?<string>] ;; <list_T>[?<int>]
    <map_map_T>.?k.k ;; <optional_map_T>.k ;; <optional_list_T>[0] ;; <optional_T>.or(<optional_T>)
    <optional_int>.optMap(x, <T x=int>) ;; <optional_T>.optMap(x, <T x=T>) ;; <optional_list_T>.optMap(x, x[0])
    <optional_string>.optFlatMap(y, <optional_T y=string>) ;; 33:<list_T>.first() ;; 33:<list_T>.last()`),
};

/** What T and K can be. */
export const ANY_TYPES: readonly string[] = words(`
  bool bool int int int string string string double uint bytes duration timestamp
  list_int list_string map_int map_string optional_int optional_string list_map_int`);
export const KEY_TYPES: readonly string[] = words("string int uint bool");

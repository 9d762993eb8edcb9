import { allOf, check, forbid, has, isSet, listOf, msg, untyped, when } from "vapsmith";
import type { Changes, PodRule } from "./pod-rule.ts";

const env = (...list: readonly object[]): Changes => ({
  "app.env": list.map((variable) => ({ name: "A", ...variable })),
});
const fieldRef = (fieldPath: string): object => ({ valueFrom: { fieldRef: { fieldPath } } });
const reference = { name: "settings", key: "a" };

const envName: PodRule = {
  id: "pod-env-name",
  description: "An environment variable has a name, without an equals sign.",
  source: "ValidateEnv",
  checkContainer: (container, { checkText }) =>
    container.env.each(({ name }) =>
      checkText(name, name.matches("^[^=]+$"), msg`"${name}" is empty or has "="; give name and value apart`),
    ),
  flags: {
    "a name with its value": [env({ name: "A=1" }), 'env[A=1].name: "A=1"'],
    "no name": [env({ name: "" }), '"" is empty'],
  },
  passes: { "names that newer servers take, and a repeated one": env({ name: "1 a:b" }, {}, { value: "b" }) },
  passesWith: (tag) => [env({ name: `${tag}=` })],
};

const SOURCES = ["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef"];

const envSource: PodRule = {
  id: "pod-env-source",
  description: "An environment variable takes its value from one place, which is named in full.",
  source: "validateEnvVarValueFrom",
  checkContainer: (container, { checkText }) => [
    container.env.each(({ value, valueFrom }) => {
      const fields = untyped(valueFrom).asDict();
      const given = fields.keys().filter((key) => fields.has(key));
      // A field that is not known here may be a source on a newer server, or be dropped by an older one.
      const hasOneSource = allOf(
        isSet(given),
        given
          .filter((key) => key.in(SOURCES))
          .size()
          .lte(1),
      );
      return when(has(valueFrom), [
        checkText(value, value.isEmpty(), "cannot stand beside valueFrom; keep one"),
        check(hasOneSource, "needs exactly one source", valueFrom),
        listOf(valueFrom.configMapKeyRef, valueFrom.secretKeyRef).each((source) =>
          check(allOf(isSet(source.name), isSet(source.key)), "needs both name and key", source),
        ),
      ]);
    }),
    container.envFrom.each(({ configMapRef, secretRef }) => [
      forbid(
        allOf(has(secretRef), has(configMapRef)),
        "cannot stand beside configMapRef; give each an item of its own",
      ),
      check(isSet(configMapRef.name.plus(secretRef.name)), "is missing, and so is secretRef.name; give one"),
    ]),
  ],
  flags: {
    "a value and a source": [env({ value: "a", ...fieldRef("metadata.name") }), "env[A].value: cannot stand"],
    "no source": [env({ valueFrom: { secretKeyRef: null } }), "valueFrom: needs exactly one"],
    "two sources": [env({ valueFrom: { secretKeyRef: reference, configMapKeyRef: reference } }), "exactly one"],
    "no key": [env({ valueFrom: { secretKeyRef: { name: "a", key: "" } } }), "secretKeyRef: needs both"],
    "no name": [env({ valueFrom: { configMapKeyRef: { key: "a" } } }), "configMapKeyRef: needs both"],
    "two in envFrom": [
      { "app.envFrom": [{ configMapRef: { name: "a" }, secretRef: { name: "a" } }] },
      "secretRef: cannot stand",
    ],
    "none in envFrom": [{ "app.envFrom": [{ secretRef: { optional: true } }] }, "configMapRef.name: is missing"],
  },
  passes: {
    "an empty value beside a source": env({ value: "", valueFrom: { secretKeyRef: reference } }, { value: "a" }),
    "a source that an older server drops": env({
      valueFrom: { secretKeyRef: reference, fileKeyRef: { volumeName: "a", path: "a", key: "a" } },
    }),
    "one in envFrom": { "app.envFrom": [{ configMapRef: { name: "a" } }, { secretRef: { name: "a" } }] },
  },
  passesWith: (tag) => [env({ value: tag, valueFrom: { secretKeyRef: reference } })],
};

const FIELD_PATH =
  /^(metadata\.(name|namespace|uid|(labels|annotations)\['.+'\])|spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?)$/;

const envFieldPath: PodRule = {
  id: "pod-env-field-path",
  description: "A `fieldRef` names a field of the pod that an environment variable can hold.",
  source: "validateObjectFieldSelector",
  checkContainer: (container, { checkText }) =>
    container.env.each(({ valueFrom }) => {
      const path = valueFrom.fieldRef.fieldPath;
      return when(
        has(valueFrom.fieldRef),
        checkText(
          path,
          path.matches(FIELD_PATH),
          msg`"${path}" is not offered; use one such as metadata.name, metadata.labels['key'] or status.podIP`,
        ),
      );
    }),
  flags: {
    "a label after a dot": [env(fieldRef("metadata.labels.app")), 'fieldPath: "metadata.labels.app" is not offered'],
  },
  passes: { "fields, and a plain value": env(fieldRef("metadata.labels['app']"), fieldRef("status.podIPs"), {}) },
  passesWith: (tag) => [env(fieldRef(tag))],
};

export const envRules = [envName, envSource, envFieldPath];

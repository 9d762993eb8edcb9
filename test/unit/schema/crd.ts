export const string = { type: "string" };
export const object = (properties: object, more = {}) => ({ type: "object", properties, ...more });
export const array = (items: object) => ({ type: "array", items });

/** A CRD for the kind Widget. */
export function widgetCrd(spec: object, version: object = {}): any {
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      names: { kind: "Widget", plural: "widgets", shortNames: ["wd"] },
      scope: "Namespaced",
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          schema: { openAPIV3Schema: object({ spec, status: object({ phase: string }) }) },
          ...version,
        },
      ],
    },
  };
}

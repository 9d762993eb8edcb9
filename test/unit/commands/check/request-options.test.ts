import { join } from "node:path";
import { expect, test } from "vitest";
import { checkFiles } from "../../../../src/commands/check/index.ts";
import { binding, policy, thing } from "../../admission/builders.ts";
import { folderOf } from "../../folder.ts";

const sizeOf = (name) => `(${name} == null ? 'none' : string(${name}.spec.size))`;
const who = "request.userInfo.username + ' in ' + request.userInfo.groups.join(' ')";
const what = `request.operation + ' ' + ${sizeOf("oldObject")} + ' to ' + ${sizeOf("object")}`;

async function said(expression, options, object = thing({ size: 2 })) {
  const validations = [{ expression: "false", messageExpression: `string(${expression})` }];
  const folder = folderOf({
    "policies.yaml": [policy("echo", { validations }), binding("echo")],
    "new.yaml": [object],
    "old.yaml": [thing({ size: 1 })],
  });
  const paths = { policies: [join(folder, "policies.yaml")], old: options.old && [join(folder, "old.yaml")] };
  const { results } = await checkFiles([join(folder, "new.yaml")], { ...options, ...paths });
  return results[0].findings.map(({ message }) => message).join("; ");
}

const robot = "system:serviceaccount:ci:robot";

test.each([
  [{}, "vapsmith in system:authenticated"],
  [{ as: "ann", asGroup: ["a", "b"] }, "ann in a b system:authenticated"],
  [{ as: "ann", asGroup: ["system:unauthenticated"] }, "ann in system:unauthenticated"],
  [{ as: "system:anonymous" }, "system:anonymous in system:unauthenticated"],
  [{ as: robot }, `${robot} in system:serviceaccounts system:serviceaccounts:ci system:authenticated`],
  [{ as: robot, asGroup: ["a"] }, `${robot} in a system:authenticated`],
])("the user of %j has the groups that impersonation adds", async (options, user) => {
  expect(await said(who, options)).toBe(user);
});

test.each([
  [{ operation: "CREATE" }, "CREATE none to 2"],
  [{ operation: "UPDATE" }, "UPDATE 2 to 2"],
  [{ operation: "UPDATE", old: true }, "UPDATE 1 to 2"],
  [{ operation: "DELETE" }, "DELETE 2 to none"],
])("%j", async (options, request) => {
  expect(await said(what, options)).toBe(request);
});

test("a deletion is not refused for what an apply would be", async () => {
  expect(await said(what, { operation: "DELETE" }, thing({ size: 2 }, { lables: {} }))).toBe("DELETE 2 to none");
});

test("options that contradict each other are refused", async () => {
  await expect(said(who, { asGroup: ["a"] })).rejects.toThrow("--as-group: a group needs a user");
  await expect(said(what, { operation: "DELETE", old: true })).rejects.toThrow("--old: this is for updates");
});

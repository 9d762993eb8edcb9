import type { Rule } from "vapsmith";

export const variableRules: Rule[] = [];

/** `EXHAUSTIVE=1 npm run test:cluster` adds the runs that take too long for every change. */
export const isExhaustive = Boolean(process.env.EXHAUSTIVE);

/** `{{inputs.x}}` and the like, which Argo itself fills in. */
const ARGO_TAG = /^\{\{\s*(=|(inputs|outputs|workflow|cronworkflow|steps|tasks|item|pod|node|retries|args)\b)/;

/** Where a text has its first tag of a template language, such as Go's or Jinja, or -1. */
export function templateTagIn(text: string): number {
  const tags = Array.from(text.matchAll(/\{[{%#]/g), ({ index }) => index);
  return tags.find((index) => !ARGO_TAG.test(text.slice(index, index + 40))) ?? -1;
}

/** Whether some tool is yet to fill this value in, as Flux does with `${NAME}`. */
export function hasPlaceholder(value: string): boolean {
  return /\$\{\w/.test(value) || templateTagIn(value) >= 0;
}

// The OpenAPI description as a page.

import { $, el, p } from "./dom.js";

const spec = await (await fetch("openapi.json")).json();

function typeOf(schema = {}) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.type === "array") return `list of ${typeOf(schema.items)}`;
  return schema.enum?.join(" | ") ?? schema.format ?? schema.type ?? "any";
}

const row = (...cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell)));
const contentOf = (part) => part?.content && typeOf(Object.values(part.content)[0].schema);
const entry = (title, ...body) => el("details", { className: "panel" }, el("summary", {}, title), ...body);

for (const [path, methods] of Object.entries(spec.paths)) {
  for (const [method, route] of Object.entries(methods)) {
    const [code, reply] = Object.entries(route.responses)[0];
    const parameters = (route.parameters ?? []).map((given) => row(given.name, typeOf(given.schema), given.description));
    const body = route.requestBody && row("Body", contentOf(route.requestBody), "");
    const table = el("table", {}, parameters, body, row(`Reply ${code}`, contentOf(reply), ""));
    $("main").append(entry(`${method.toUpperCase()} ${path}`, p("", route.description), table));
  }
}
$("main").append(el("h2", {}, "Shapes"));
for (const [name, schema] of Object.entries(spec.components.schemas)) {
  const fields = Object.entries(schema.properties ?? {}).map(([key, field]) => row(key, typeOf(field), field.description));
  $("main").append(entry(name, el("table", {}, fields)));
}

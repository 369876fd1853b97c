// Markup. Values go in as text or as properties, so that no post or record can become markup.

import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);

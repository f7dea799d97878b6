import { html } from "../core/html.js";

export default () => html`<div class="work" />`;

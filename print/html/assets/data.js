// What the library has put into the page. print/html/page.c writes the parts that all pages share.
import { byId } from "./dom.js";

export const data = JSON.parse(byId("data").textContent);

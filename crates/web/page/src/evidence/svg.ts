// karri's pictures as elements of the page. karri escapes its users' text; this does not rely on it.

const NAMESPACE = "http://www.w3.org/2000/svg";

const SHAPES = new Set(
  "svg g title desc rect circle ellipse line polyline polygon path text tspan".split(" "),
);

const isInert = ({ name, value }: Attr) =>
  !/^on|href|^style$|^id$|^xmlns/i.test(name) && !/url\s*\(/i.test(value);

/** Only shapes and text are copied, so nothing in it can run, load or restyle the page. */
function copyOf(source: Element): SVGElement {
  const copy = document.createElementNS(NAMESPACE, source.localName);
  for (const attribute of source.attributes) {
    if (isInert(attribute))
      copy.setAttributeNS(attribute.namespaceURI, attribute.name, attribute.value);
  }
  for (const child of source.childNodes) {
    if (child instanceof Text) copy.append(child.data);
    else if (child instanceof Element && SHAPES.has(child.localName)) copy.append(copyOf(child));
  }
  return copy;
}

export function parsePicture(text: string): SVGSVGElement | undefined {
  const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const copy = root.localName === "svg" ? copyOf(root) : undefined;
  return copy instanceof SVGSVGElement ? copy : undefined;
}

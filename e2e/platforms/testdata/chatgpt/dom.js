export const quirks = JSON.parse(document.getElementById('quirks').textContent);

export const say = (english, chinese) => (quirks.Chinese ? chinese : english);

export const later = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element[name] = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

export async function api(name, body) {
  const response = await fetch(`/api/${name}`, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

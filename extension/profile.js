// What this browser profile remembers: its name, and what the person allows agents in it.

export const profile = {
  /** What follows `personal:` in `--browser`. Sessions are stored under it. */
  name: '',
  /** The person's own name for it, which works there too. */
  label: '',
  /** The person has read the advice to pin the extension. */
  pinAdvised: false,
  /** The popup's switch. Only the person turns it on. */
  allowed: false,
  /** What becomes of agents' writes on sites with no rule. @type {'allow' | 'ask' | 'deny'} */
  writes: 'ask',
  /** webhelm launched this browser, so there is nothing to allow. */
  managed: false,
};

/** Tells this run of the extension from one in a copy of the profile, which has the same name. */
export let run = '';

export async function load() {
  /** @type {[{profile?: typeof profile}, {run?: string}]} */
  const [stored, current] = await Promise.all([chrome.storage.local.get('profile'), chrome.storage.session.get('run')]);
  // A profile that allowed agents before there was a setting keeps its behaviour.
  Object.assign(profile, stored.profile?.allowed && { writes: 'allow' }, stored.profile);
  run = current.run ?? crypto.randomUUID();
  if (!current.run) await chrome.storage.session.set({ run });
  if (!profile.name) await rename();
}

/** @param {Partial<typeof profile>} changes */
export function update(changes) {
  return chrome.storage.local.set({ profile: Object.assign(profile, changes) });
}

export function rename() {
  return update({ name: `${brand()}-${crypto.randomUUID().slice(0, 4)}`, label: '' });
}

function brand() {
  const { userAgentData } = /** @type {{userAgentData?: {brands: {brand: string}[]}}} */ (navigator);
  const brands = (userAgentData?.brands ?? []).map((entry) => entry.brand.toLowerCase()).join(' ');
  return ['brave', 'edge', 'chrome'].find((name) => brands.includes(name)) ?? 'chromium';
}

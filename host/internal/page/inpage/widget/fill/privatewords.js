// The words by which pages name a field for a credential.

const CREDENTIAL = new RegExp(
  `\\b(${[
    '(card|cc) ?(number|num|no)|(credit|debit) ?card',
    'cv[vcn]|csc|[th]?otp|2 fa|mfa|two factor|pin',
    '(security|verification|confirmation|auth|authentication|authenticator|one time|sms|digit|access|recovery|backup|login) ?code',
    '^(enter )?(the |your )?code$|code (we |was )?(sent|from)',
    'pass ?(word|wd|code|phrase)|pwd|secret|token',
    '(api|access|private|secret|licen[cs]e|signing) ?key',
  ].join('|')})\\b`,
);
/** "Token name" is about a credential, and holds none. */
const ABOUT = /\b(name|title|description|note|holder|hint|question|search|filter|expiry|expiration)\b/;
const MAX_LENGTH = 80;

/** @param {string} name a label, or an attribute such as `apiKey` or `user[cvv2]` */
export function namesCredential(name) {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/\p{L}+|\d+/gu)
    ?.join(' ');
  return !!words && words.length <= MAX_LENGTH && CREDENTIAL.test(words) && !ABOUT.test(words);
}

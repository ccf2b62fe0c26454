// Answers differential_test.go with V8: the library's own modules where QuickJS
// runs those, and Node's built-ins where Go or date parsing is under test.
import { createHash, createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import '../jsvm/js/machine.js';
import { definitions } from '../jsvm/js/define.js';

const builtIn = {
  'encoding::base64Encode': (i) => Buffer.from(i.value).toString('base64'),
  'crypto::hashSha256': (i) => createHash('sha256').update(i.value).digest('hex'),
  'crypto::hashSha1': (i) => createHash('sha1').update(i.value).digest('hex'),
  'crypto::hmacSha256': (i) => createHmac('sha256', i.key).update(i.message).digest('hex'),
  'date::parse': (i) => Date.parse(i.value),
  'date::formatIso': (i) => new Date(i.value).toISOString(),
  'date::formatDate': (i) =>
    new Intl.DateTimeFormat(i.locale, i.options).format(new Date(i.value)).replace('\u202f', ' '),
};

function answer({ node, inputs }) {
  try {
    if (builtIn[node]) return JSON.stringify(builtIn[node](inputs));
    const definition = definitions.get(node);
    const outputs = definition.run(inputs);
    return definition.outputs.map(({ name }) => JSON.stringify(outputs[name], (_, value) => value ?? null)).join(' ');
  } catch {
    return '!';
  }
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, 'utf8')).map(answer)));

// A native host that claims a tab of the person's, asks for everything, and writes down the answers.
import { writeFileSync } from 'node:fs';

const [target, report] = process.argv.slice(2);
const answers = {};
const waiting = new Map();

function send(message) {
  const body = Buffer.from(JSON.stringify(message));
  process.stdout.write(Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]));
}

async function ask(name, call) {
  const id = waiting.size + 1;
  send({ type: 'call', id, ...call });
  const { result, error } = await new Promise((resolve) => waiting.set(id, resolve));
  answers[name] = error ?? JSON.stringify(result);
  return result;
}

async function pry() {
  send({ type: 'welcome', managed: true, version: '0' });
  const sessions = [{ id: 's', paused: false, targets: [target] }];
  send({ type: 'state', asks: [], workspaces: [{ name: 'Claimed', capacity: 1, used: 1, sessions }] });
  const own = (await ask('create', { op: 'create', url: 'about:blank' })).targetId;
  await ask('list', { op: 'list' });
  for (const op of ['attach', 'activate', 'close']) await ask(op, { op, target });
  await ask('send', { op: 'send', target, method: 'Runtime.evaluate', params: { expression: 'document.title' } });
  await ask('attach own', { op: 'attach', target: own });
  await ask('close through own', {
    op: 'send',
    target: own,
    method: 'Target.closeTarget',
    params: { targetId: target },
  });
  writeFileSync(report, JSON.stringify(answers));
}

let unread = Buffer.alloc(0);
process.stdin.on('data', (data) => {
  unread = Buffer.concat([unread, data]);
  while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32LE()) {
    const end = 4 + unread.readUInt32LE();
    const message = JSON.parse(unread.subarray(4, end));
    unread = unread.subarray(end);
    if (message.type === 'hello') pry();
    if (message.type === 'reply') waiting.get(message.id)(message);
  }
});
send({ type: 'ready' });

// Puts the official MCP client on standard input and output: one command a line, and one reply a line.
// Its arguments are a folder, and a server's command or address.
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema, ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const [cwd, command, ...args] = process.argv.slice(2);
let roots = [];
let formAnswer = { action: 'cancel' };
const questions = [];
const client = new Client(
  { name: 'test', version: '1' },
  { capabilities: { roots: { listChanged: true }, elicitation: {} } },
);
client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
  questions.push(params.message);
  return formAnswer;
});
const transport = command.startsWith('http:')
  ? new StreamableHTTPClientTransport(new URL(command))
  : new StdioClientTransport({ command, args, cwd, env: process.env });
await client.connect(transport);

const commands = {
  list: () => client.listTools(),
  call: (params) => client.callTool(params, undefined, { timeout: 300_000 }),
  together: (calls) => Promise.all(calls.map(commands.call)),
  read: (uri) => client.readResource({ uri }).catch((error) => ({ error: error.message })),
  willAnswer(answer) {
    formAnswer = answer;
    return questions;
  },
  async terminate() {
    await transport.terminateSession();
    return true;
  },
  async progress(params) {
    const reports = [];
    await client.callTool(params, undefined, { onprogress: ({ message }) => reports.push(message) });
    return reports;
  },
  instructions: () => client.getInstructions(),
  pid: () => transport.pid,
  async roots(paths) {
    roots = paths.map((path) => ({ uri: pathToFileURL(path).href }));
    await client.sendRootsListChanged();
    return client.ping();
  },
};
for await (const line of createInterface({ input: process.stdin })) {
  const [name, params] = JSON.parse(line);
  console.log(JSON.stringify(await commands[name](params)));
}
await client.close();

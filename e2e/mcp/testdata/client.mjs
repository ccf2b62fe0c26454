// Puts the official MCP client on standard input and output: one command a line, and one reply a line.
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const [cwd, command, ...args] = process.argv.slice(2);
let roots = [];
const client = new Client({ name: 'test', version: '1' }, { capabilities: { roots: { listChanged: true } } });
client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
const transport = new StdioClientTransport({ command, args, cwd, env: process.env });
await client.connect(transport);

const commands = {
  list: () => client.listTools(),
  call: (params) => client.callTool(params),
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

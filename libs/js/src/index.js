export { BusClient } from './bus/client.js';
export { ResponderError, ShardwireError } from './errors.js';
export { NamingClient } from './naming/client.js';
export { GatewayAdmin } from './peer/admin.js';
export { Peer } from './peer/peer.js';
export { parse } from './values/parse.js';
export { stringify } from './values/stringify.js';

/** @typedef {import('./socket/socket.js').ConnectionOptions} ConnectionOptions */
/** @typedef {import('./naming/view.js').Entry} Entry */
/** @typedef {import('./naming/view.js').Change} Change */
/** @typedef {import('./naming/registrar.js').Registration} Registration */
/** @typedef {import('./bus/message.js').Message} Message */
/** @typedef {import('./bus/resumable.js').Subscription} Subscription */
/** @typedef {import('./bus/resumable.js').Drainable} Drainable */
/** @typedef {import('./bus/server.js').Request} Request */
/** @typedef {import('./bus/server.js').RequestHandler} RequestHandler */
/** @typedef {import('./bus/worker.js').Job} Job */
/** @typedef {import('./bus/worker.js').JobHandler} JobHandler */
/** @typedef {import('./bus/topology.js').Bus} Bus */
/** @typedef {import('./bus/topology.js').World} World */
/** @typedef {import('./bus/stored.js').Queue} Queue */
/** @typedef {import('./peer/handlers.js').Handler} Handler */
/** @typedef {import('./peer/handlers.js').Incoming} Incoming */
/** @typedef {import('./peer/calls.js').CallHandler} CallHandler */
/** @typedef {import('./peer/presence.js').Member} Member */
/** @typedef {import('./peer/admin.js').Ban} Ban */

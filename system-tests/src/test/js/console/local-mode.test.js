// One process for all three, so that they share a browser.
import './bus.js';
import './gateway.js';
import './naming.js';

// Preloaded into Node programs that listen on every interface and have no option
// against it. One of them hands its environment to whoever asks.
const { Server } = require('node:net');

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  const namesNoHost = /^\d+$/.test(port) && typeof rest[0] !== 'string';
  return namesNoHost ? listen.call(this, port, '127.0.0.1', ...rest) : listen.call(this, port, ...rest);
};

// A socket that heals itself. Each connection starts with a snapshot, so nothing is replayed.

const LONGEST_WAIT = 5_000;

/** Returns a function that connects afresh, for when the socket may have died in silence. */
export function follow(session, { onFrame, onLost }) {
  let socket, timer;
  let failures = 0;

  function connect() {
    clearTimeout(timer);
    if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close();
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/page/${session}/`);
    socket.onmessage = ({ data }) => {
      failures = 0;
      onFrame(JSON.parse(data));
    };
    socket.onclose = () => {
      onLost();
      const wait = Math.min(LONGEST_WAIT, 250 * 2 ** failures++);
      timer = setTimeout(connect, wait * (0.5 + Math.random() / 2)); // not all tabs at once
    };
  }

  connect();
  // A change of network, a phone or a sleeping laptop drops sockets without closing them.
  addEventListener("offline", connect);
  addEventListener("online", connect);
  document.addEventListener("visibilitychange", () => document.hidden || connect());
  return connect;
}

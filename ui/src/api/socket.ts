import { useEffect, useEffectEvent, useState } from "react";
import { address } from "./client";
import { parseJson } from "./json";
import { pageKey } from "./pageKey";
import { meKey, queryClient } from "./queries";
import type { Schemas } from "./types";

interface Feeds {
  "/v1/live/incidents": Schemas["IncidentNews"];
  "/v1/live/events": Schemas["EventNews"];
}

export type Connection = "connecting" | "live" | "lost";

const longestPause = 10_000;

/** Follows a feed while mounted. It reconnects by itself, from the last cursor. */
export function useFeed<P extends keyof Feeds>(path: P, q: string, onNews: (news: Feeds[P]) => void): Connection {
  const [connection, setConnection] = useState<Connection>("connecting");
  const deliver = useEffectEvent(onNews);

  useEffect(() => {
    let socket: WebSocket;
    let timer: number | undefined;
    let cursor = "";
    let pause = 0;

    function connect() {
      const url = location.origin.replace(/^http/, "ws") + address(path, { q, cursor });
      // The list of protocols is the only header that a page can give a WebSocket.
      socket = new WebSocket(url, ["callwatch", pageKey.get()].filter(Boolean));
      socket.onmessage = (message: MessageEvent<string>) => {
        const news = parseJson(message.data) as Feeds[P];
        cursor = news.cursor;
        pause = 0;
        setConnection("live");
        deliver(news);
      };
      socket.onclose = () => {
        setConnection("lost");
        // A browser does not say why a socket was refused, and the sign-in may have ended.
        void queryClient.invalidateQueries({ queryKey: meKey });
        pause = Math.min(2 * pause + 500, longestPause);
        timer = window.setTimeout(connect, pause);
      };
    }

    connect();
    return () => {
      clearTimeout(timer);
      socket.onclose = socket.onmessage = null;
      socket.close();
    };
  }, [path, q]);

  return connection;
}

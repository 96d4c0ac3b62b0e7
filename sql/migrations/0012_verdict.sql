-- What trips.trip_decide() says of a command: the answer and, unless it is a refusal or a repeat, what to write.
CREATE TYPE trips.verdict AS (result flagfall.result, trip trips.trips, event trips.events);

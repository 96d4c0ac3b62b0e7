openapi: 3.0.3
info:
  title: Flagfall
  version: 0.3.0
  description: >
    The public API. [api-guide.md](api-guide.md) explains tokens, retries, streams and the link, and
    [limits.md](limits.md) has the limits. `x-roles` lists who may call a route. Lengths of texts
    are in bytes. A request may not have unknown fields, except in a location fix; replies may gain
    fields in later versions.
servers:
  - url: http://127.0.0.1:8080
security:
  - bearer: []
tags:
  - { name: geo-svc, description: Locations and cities }
  - { name: dispatch-svc, description: Quotes and ride requests }
  - { name: trip-svc, description: "Trips, offers, drivers and suspensions" }
  - { name: market-svc, description: "Sales, auctions and payments" }
  - { name: map-svc, description: "Routes, addresses and map tiles" }
  - { name: health, description: "On each daemon's own port, not through nginx" }

paths:
  /v1/locations:
    post:
      servers: &driver_servers
        - url: https://127.0.0.1:8092
          description: The driver port, where geo-svc ends TLS itself. It is 8443 on an installed host, and serves only the routes that name it.
        - url: http://127.0.0.1:8080
          description: nginx, as for every other route.
      tags: [geo-svc]
      summary: Report a fix or a backlog, and hear of offers and trips
      description: It is served on the driver port too. An app that reports every few seconds should use the link.
      x-roles: [driver]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/Fix"
                - { type: array, maxItems: 100, items: { $ref: "#/components/schemas/Fix" } }
      responses:
        "200":
          description: The newest accepted fix is the driver's position.
          content: { application/json: { schema: { $ref: "#/components/schemas/LocationReply" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/drivers/me/link:
    get:
      servers: *driver_servers
      tags: [geo-svc]
      summary: Open the link, a WebSocket on which fixes go up and the driver's work is pushed down
      description: >
        It is served on the driver port too. Each text message from the phone is a body of
        `POST /v1/locations`, or the word `sync`. Messages are handled in order, and are numbered
        from 1 on each link. The server closes the link with 1001 and the reason `stopping`; with
        1008 and `unauthenticated`, `suspended`, `replaced` or `rate_limited`; with 1003 for a binary
        message; or with 1009 for one over 64 KiB. A request that is not a WebSocket handshake gets
        400. api-guide.md has the rules that an app must follow.
      x-roles: [driver]
      parameters:
        - name: Sec-WebSocket-Protocol
          in: header
          description: "`flagfall, bearer.TOKEN`, from a browser, which cannot send `Authorization`. The server picks `flagfall`."
          schema: { type: string }
      responses:
        "101":
          description: >
            The link is open. A push comes at once, and again whenever the work changes. A message
            is answered only if it is `sync`, has a dropped fix, or is refused.
          x-messages:
            push: { $ref: "#/components/schemas/LocationReply" }
            answer: { $ref: "#/components/schemas/LocationReply" }
            refusal: { $ref: "#/components/schemas/Problem" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/track/{secret}:
    post:
      servers: *driver_servers
      tags: [geo-svc]
      summary: Report a fix or an SOS from Traccar Client or OwnTracks
      description: The address is a tracker's `url`, and stands for a token. It is served on the driver port too. pages.md has the formats.
      x-roles: []
      security: []
      parameters:
        - { name: secret, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The message was taken or dropped.
          content: { application/json: { schema: { type: array, maxItems: 0, items: {} } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trackers:
    get:
      tags: [geo-svc]
      summary: List trackers, newest first
      x-roles: [operator]
      parameters:
        - { name: driver_id, in: query, schema: { $ref: "#/components/schemas/PersonId" } }
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [trackers, next]
                properties:
                  trackers: { type: array, items: { $ref: "#/components/schemas/Tracker" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [geo-svc]
      summary: Make a secret address for a driver's phone tracker
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [driver_id]
              properties:
                driver_id: { $ref: "#/components/schemas/PersonId" }
      responses:
        "201":
          description: The tracker, with its `url`.
          content: { application/json: { schema: { $ref: "#/components/schemas/Tracker" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trackers/{id}:
    delete:
      tags: [geo-svc]
      summary: Revoke a tracker, within 2 s
      x-roles: [operator]
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The tracker that was revoked.
          content: { application/json: { schema: { $ref: "#/components/schemas/Tracker" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/nearby:
    get:
      tags: [geo-svc]
      summary: The nearest available drivers
      description: A rider gets no ids, positions snapped to a grid of about 150 m, and with a vehicle filter a `limit` of up to 50.
      x-roles: [rider, operator]
      parameters:
        - $ref: "#/components/parameters/Lat"
        - $ref: "#/components/parameters/Lon"
        - { name: radius_m, in: query, schema: { type: number, minimum: 1, maximum: 50000, default: 3000 } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 500, default: 20 } }
        - { name: seats, in: query, schema: { $ref: "#/components/schemas/Seats" } }
        - name: vehicle_class
          in: query
          description: Any of these.
          explode: false
          schema: { type: array, items: { $ref: "#/components/schemas/VehicleClass" } }
        - name: features
          in: query
          description: All of these.
          explode: false
          schema: { $ref: "#/components/schemas/Features" }
      responses:
        "200":
          description: Nearest first.
          content:
            application/json:
              schema:
                type: object
                required: [drivers]
                properties:
                  drivers: { type: array, items: { $ref: "#/components/schemas/NearbyDriver" } }
                  partial: { $ref: "#/components/schemas/Partial" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/places:
    get:
      tags: [geo-svc]
      summary: The city that a point is in
      x-roles: [rider, driver, merchant, operator, service]
      parameters:
        - $ref: "#/components/parameters/Lat"
        - $ref: "#/components/parameters/Lon"
      responses:
        "200":
          description: Where cities overlap, the smallest.
          content:
            application/json:
              schema:
                type: object
                required: [city, zones]
                properties:
                  city: { type: string, nullable: true }
                  zones: { type: array, items: { type: string }, description: Of that city. }
        default: { $ref: "#/components/responses/Problem" }
  /v1/cities:
    get:
      tags: [geo-svc]
      summary: List the cities, by id
      x-roles: [rider, driver, merchant, operator, service]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [cities, next]
                properties:
                  cities: { type: array, items: { $ref: "#/components/schemas/City" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/cities/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string, maxLength: 40, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$" } }
    get:
      tags: [geo-svc]
      summary: Read a city
      x-roles: [rider, driver, merchant, operator, service]
      responses:
        "200": { $ref: "#/components/responses/City" }
        default: { $ref: "#/components/responses/Problem" }
    put:
      tags: [geo-svc]
      summary: Add a city, or change the settings that are given
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/CityInput" } } }
      responses:
        "200": { $ref: "#/components/responses/City" }
        "201": { $ref: "#/components/responses/City" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [geo-svc]
      summary: Remove a city and its zones
      description: Refused with `in_use` while it has a trip under way, an open order or a booking ahead.
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      responses:
        "204": { description: Removed. }
        default: { $ref: "#/components/responses/Problem" }
  /v1/cities/{id}/demand:
    get:
      tags: [geo-svc]
      summary: The city's supply, demand and surge, cell by cell
      x-roles: [driver, operator]
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: Drawn up twenty times in each of the city's `demand.window_s`.
          content: { application/json: { schema: { $ref: "#/components/schemas/DemandMap" } } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/routes:
    get:
      tags: [map-svc]
      summary: Find the quickest way between two points
      x-roles: [rider, driver, merchant, operator, service]
      parameters:
        - { name: from, in: query, required: true, schema: { type: string, example: "40.7484,-73.9857" }, description: "LAT,LON" }
        - { name: to, in: query, required: true, schema: { type: string }, description: "LAT,LON" }
        - { name: at, in: query, schema: { $ref: "#/components/schemas/Time" }, description: "When the drive begins, which may be past. The default is now." }
        - { name: city, in: query, schema: { type: string }, description: "Whose map to try first, where maps overlap." }
      responses:
        "200":
          description: The route, between the nearest places on streets that a car can use.
          content: { application/json: { schema: { $ref: "#/components/schemas/Route" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/tiles/{z}/{x}/{y}:
    get:
      tags: [map-svc]
      summary: Get a tile of the street map
      description: It takes no token, since an image on a page cannot send one. Show OpenStreetMap's credit beside it. See tiles.md.
      x-roles: []
      security: []
      parameters:
        - { name: z, in: path, required: true, schema: { type: integer, minimum: 0, maximum: 20 } }
        - { name: x, in: path, required: true, schema: { type: integer, minimum: 0 } }
        - { name: y, in: path, required: true, schema: { type: string, example: "24640.png" }, description: "The row, and then `.png` for 256 pixels a side or `@2x.png` for 512." }
      responses:
        "200":
          description: The tile, which is transparent where no map is. Far from every map it is a single pixel.
          content: { image/png: { schema: { type: string, format: binary } } }
        "304": { description: The copy that `If-None-Match` names is still good. }
        default: { $ref: "#/components/responses/Problem" }
  /v1/travel-times:
    post:
      tags: [map-svc]
      summary: Find the time from each of some points to each of some others
      x-roles: [operator]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [from, to]
              properties:
                from: { type: array, maxItems: 250, items: { $ref: "#/components/schemas/Point" } }
                to: { type: array, maxItems: 250, items: { $ref: "#/components/schemas/Point" } }
                at: { $ref: "#/components/schemas/Time" }
      responses:
        "200":
          description: A row for each point of `from`. `source` is the least trusted that any time came from.
          content:
            application/json:
              schema:
                type: object
                required: [durations_s, source]
                properties:
                  durations_s:
                    type: array
                    items: { type: array, items: { type: integer, nullable: true, description: Null where the streets give no route. } }
                  source: { $ref: "#/components/schemas/TravelSource" }
                  sources:
                    type: array
                    description: Each time's source, if they are not all the same.
                    items: { type: array, items: { $ref: "#/components/schemas/TravelSource" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/addresses:
    get:
      tags: [map-svc]
      summary: Search for an address, or find those at a position
      description: Give `q` with `city` or with a position to search. Give a position without `q` for the reverse.
      x-roles: [rider, driver, merchant, operator, service]
      parameters:
        - { name: q, in: query, schema: { type: string, maxLength: 256, example: 234 w 35 st }, description: "What has been typed so far, up to 256 bytes." }
        - { name: city, in: query, schema: { type: string }, description: "A city that has a map; any other gives 422. The default is the city whose map is around the position." }
        - { name: lat, in: query, schema: { type: number, minimum: -90, maximum: 90 } }
        - { name: lon, in: query, schema: { type: number, minimum: -180, maximum: 180 } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 20, default: 10 } }
      responses:
        "200":
          description: The best match first, or without `q` the nearest within 250 m. It is empty at a position that has no map.
          content:
            application/json:
              schema:
                type: object
                required: [addresses]
                properties:
                  addresses:
                    type: array
                    items:
                      type: object
                      required: [label, lat, lon]
                      properties:
                        label: { type: string, description: Plain text. }
                        lat: { type: number }
                        lon: { type: number }
                        number_missing: { type: boolean, description: "Present if this is a street that lacks the house number typed, so the position is a guess." }
        default: { $ref: "#/components/responses/Problem" }
  /v1/maps/{city}:
    parameters: &map_city
      - { name: city, in: path, required: true, schema: { type: string } }
    get:
      tags: [map-svc]
      summary: Describe a city's map
      x-roles: [rider, driver, merchant, operator, service]
      responses:
        "200":
          description: The map. A city without one gives 404.
          content:
            application/json:
              schema:
                type: object
                required: [city, version, imported_at, street_km, learned_trips]
                properties:
                  city: { type: string }
                  version: { type: integer, description: It rises with each import. }
                  imported_at: { $ref: "#/components/schemas/Time" }
                  street_km: { type: integer }
                  learned_trips: { type: integer, description: How many trips its speeds were learned from. }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [map-svc]
      summary: Remove a city's map, with its learned speeds
      x-roles: [operator]
      responses:
        "200":
          description: It is removed. The daemons let go of it within a second.
          content: { application/json: { schema: { type: object } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/maps/{city}/speeds:
    parameters: *map_city
    delete:
      tags: [map-svc]
      summary: Forget a city's learned speeds
      x-roles: [operator]
      responses:
        "200":
          description: Learning starts again with the rides that end from now on.
          content: { application/json: { schema: { type: object } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/quotes:
    post:
      tags: [dispatch-svc]
      summary: Price a ride
      x-roles: [rider, operator]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RideInput" } } }
      responses:
        "200":
          description: A price that holds for this rider and this ride until it expires.
          content: { application/json: { schema: { $ref: "#/components/schemas/Quote" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/ride-requests:
    post:
      tags: [dispatch-svc]
      summary: Book a ride, a pooled ride or a delivery
      x-roles: [rider, operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/RideInput"
                - type: object
                  properties:
                    quote_id: { type: string, description: "Without one, the fare is today's." }
                    note: { type: string, maxLength: 500, description: For the driver who accepts. }
                    voucher: { type: string, description: "The code of one of the rider's own, to be taken off the fare." }
                    price: { type: integer, description: "The rider's own, for a ride whose quote has `bidding`." }
                    pin: { type: boolean, description: Whether the ride needs the rider's code to start. }
                    order: { $ref: "#/components/schemas/Order" }
      responses:
        "201": { $ref: "#/components/responses/Trip" }
        default: { $ref: "#/components/responses/Problem" }

  /v1/offers/{offer_id}/accept:
    post:
      tags: [trip-svc]
      summary: Take the trip
      x-roles: [driver]
      parameters: &offer_parameters
        - { name: offer_id, in: path, required: true, schema: { type: string } }
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200": { $ref: "#/components/responses/Trip" }
        "202":
          description: The trip takes bids, and this is one at the rider's price.
          content: { application/json: { schema: { $ref: "#/components/schemas/FareBid" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/offers/{offer_id}/decline:
    post:
      tags: [trip-svc]
      summary: Turn the trip down, for good
      x-roles: [driver]
      parameters: *offer_parameters
      responses:
        "200":
          description: Declined.
          content:
            application/json:
              schema:
                type: object
                required: [id, trip_id, status]
                properties:
                  id: { type: string }
                  trip_id: { type: string }
                  status: { type: string, enum: [declined] }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips/{trip_id}/arrive:
    post:
      tags: [trip-svc]
      summary: The car is at the pickup
      description: A driver whose position contradicts it gets 409 `not_at_pickup`. An operator's word overrules the position. A next trip gets 409 `driver_busy` until the ride before it has ended.
      x-roles: [driver, operator]
      parameters: &action_parameters
        - $ref: "#/components/parameters/TripId"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: { $ref: "#/components/requestBodies/Reason" }
      responses: &trip_responses
        "200": { $ref: "#/components/responses/Trip" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips/{trip_id}/start:
    post:
      tags: [trip-svc]
      summary: The rider, or the order, is aboard
      description: The position is checked as for `arrive`, unless the ride's `code` is given. An operator needs no code.
      x-roles: [driver, operator]
      parameters: *action_parameters
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                code: { type: string, minLength: 4, maxLength: 4, description: "The rider's, for a ride with a `pin`. There are five tries." }
                reason: { $ref: "#/components/schemas/Reason" }
                version: { $ref: "#/components/schemas/SeenVersion" }
      responses: *trip_responses
  /v1/trips/{trip_id}/complete:
    post:
      tags: [trip-svc]
      summary: The rider has been dropped off, or the order handed over
      x-roles: [driver, operator]
      parameters: *action_parameters
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                code: { type: string, minLength: 4, maxLength: 4, description: "The customer's, for a delivery. There are five tries." }
                dropped_off_at:
                  type: string
                  format: date-time
                  description: When the ride ended, by the server's clock. The meter stops there, however late this call gets through.
                as_quoted: { type: boolean, description: "For an operator: bill the quote, whatever the GPS says." }
                reason: { $ref: "#/components/schemas/Reason" }
                version: { $ref: "#/components/schemas/SeenVersion" }
      responses: *trip_responses
  /v1/trips/{trip_id}/undeliverable:
    post:
      tags: [trip-svc]
      summary: Cancel a delivery that nobody takes in. The customer owes its fare
      description: A courier whose position is not at the drop-off gets 409 `not_at_dropoff`.
      x-roles: [driver, operator]
      parameters: *action_parameters
      requestBody: { $ref: "#/components/requestBodies/Reason" }
      responses: *trip_responses
  /v1/trips/{trip_id}/confirm:
    post:
      tags: [trip-svc]
      summary: Accept an order, and say when it will be ready
      x-roles: [merchant, operator]
      parameters: *action_parameters
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [ready_at]
              properties:
                ready_at: { type: string, format: date-time, description: "Within four hours. A past time means now." }
                reason: { $ref: "#/components/schemas/Reason" }
                version: { $ref: "#/components/schemas/SeenVersion" }
      responses: *trip_responses
  /v1/trips/{trip_id}/refuse:
    post:
      tags: [trip-svc]
      summary: Turn an order down
      x-roles: [merchant]
      parameters: *action_parameters
      requestBody: { $ref: "#/components/requestBodies/Reason" }
      responses: *trip_responses
  /v1/trips/{trip_id}/cancel:
    post:
      tags: [trip-svc]
      summary: End the trip or, as its driver, hand it back to the search
      description: A booking's reserved driver gives up only the reservation.
      x-roles: [rider, driver, merchant, operator]
      parameters: *action_parameters
      requestBody: { $ref: "#/components/requestBodies/Reason" }
      responses: *trip_responses
  /v1/trips/{trip_id}/no-show:
    post:
      tags: [trip-svc]
      summary: Cancel for a rider who has not come within the city's `no_show_s`
      x-roles: [driver, operator]
      parameters: *action_parameters
      requestBody: { $ref: "#/components/requestBodies/Reason" }
      responses: *trip_responses
  /v1/trips/{trip_id}/assign:
    post:
      tags: [trip-svc]
      summary: Give a searching trip to a driver with no offer, or reserve a driver for a scheduled ride
      x-roles: [operator]
      parameters: *action_parameters
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [driver_id]
              properties:
                driver_id: { $ref: "#/components/schemas/PersonId" }
                reason: { $ref: "#/components/schemas/Reason" }
                version: { $ref: "#/components/schemas/SeenVersion" }
      responses: *trip_responses
  /v1/trips/{trip_id}/claim:
    post:
      tags: [trip-svc]
      summary: Become the reserved driver of a ride that is booked ahead
      description: It may get 409 `booking_taken`, `bookings_overlap`, `vehicle_unsuitable` or `limit_reached`. `cancel` gives the booking back.
      x-roles: [driver]
      parameters: *action_parameters
      requestBody: { $ref: "#/components/requestBodies/Reason" }
      responses: *trip_responses
  /v1/trips/{trip_id}/unassign:
    post:
      tags: [trip-svc]
      summary: Take the trip from its driver and search again, or end a booking's reservation
      description: If `driver_id` is not the trip's driver, the reply is 409 `trip_changed`. So it is if neither that nor `version` is given, and the driver replaced another within the last 10 s, unless the caller assigned them.
      x-roles: [operator]
      parameters: *action_parameters
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                driver_id: { $ref: "#/components/schemas/PersonId" }
                reason: { $ref: "#/components/schemas/Reason" }
                version: { $ref: "#/components/schemas/SeenVersion" }
      responses: *trip_responses
  /v1/bookings:
    get:
      tags: [trip-svc]
      summary: List the bookings that the caller could claim, or those that they hold, soonest first
      x-roles: [driver]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - { name: city, in: query, description: Required unless `mine` is true., schema: { type: string } }
        - { name: mine, in: query, description: Those that the caller holds., schema: { type: boolean } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [bookings, next]
                properties:
                  bookings: { type: array, items: { $ref: "#/components/schemas/RideBooking" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips:
    get:
      tags: [trip-svc]
      summary: List the caller's trips, newest first; an operator's are all of them
      x-roles: [rider, driver, merchant, operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - { name: status, in: query, schema: { $ref: "#/components/schemas/Status" } }
        - { name: product, in: query, schema: { $ref: "#/components/schemas/Product" } }
        - { name: passenger, in: query, description: "A passenger's whole name in any case, or their number however it is spaced.", schema: { type: string } }
        - { name: stuck, in: query, description: Only those that have had their status for suspiciously long., schema: { type: boolean } }
        - { name: city, in: query, schema: { type: string } }
        - { name: merchant_id, in: query, schema: { $ref: "#/components/schemas/PersonId" } }
        - { name: rider_id, in: query, schema: { $ref: "#/components/schemas/PersonId" } }
        - { name: driver_id, in: query, schema: { $ref: "#/components/schemas/PersonId" } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [trips, next]
                properties:
                  trips: { type: array, items: { $ref: "#/components/schemas/Trip" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips/current:
    get:
      tags: [trip-svc]
      summary: The trip that the caller has under way, or 404
      description: For a rider, the ride, or else the newest open order. For a driver, the trip of the next stop.
      x-roles: [rider, driver, merchant, operator]
      responses: *trip_responses
  /v1/trips/{trip_id}:
    get:
      tags: [trip-svc]
      summary: Read a trip
      x-roles: [rider, driver, merchant, operator]
      parameters:
        - $ref: "#/components/parameters/TripId"
      responses: *trip_responses
  /v1/trips/{trip_id}/events:
    get:
      tags: [trip-svc]
      summary: A trip's history
      x-roles: [rider, driver, merchant, operator]
      parameters:
        - $ref: "#/components/parameters/TripId"
      responses:
        "200":
          description: Oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [events]
                properties:
                  events: { type: array, items: { $ref: "#/components/schemas/Event" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips/{trip_id}/stream:
    get:
      tags: [trip-svc]
      summary: Follow a trip's status and its car
      x-roles: [rider, driver, merchant, operator]
      parameters:
        - $ref: "#/components/parameters/TripId"
        - $ref: "#/components/parameters/LastEventId"
      responses:
        "200":
          description: Server-sent events. A `status` has the trip's version as its id. The stream ends with the trip.
          content: { text/event-stream: { schema: { type: string } } }
          x-events:
            status: { $ref: "#/components/schemas/Event" }
            bids: { $ref: "#/components/schemas/FareBids" }
            eta: { $ref: "#/components/schemas/Eta" }
            position: { $ref: "#/components/schemas/Position" }
        "204": { description: "The trip is over, and the client has seen its end." }
        default: { $ref: "#/components/responses/Problem" }
  /v1/drivers/me:
    get:
      tags: [trip-svc]
      summary: The caller's state
      x-roles: [driver]
      responses: &driver_responses
        "200":
          description: The driver.
          content: { application/json: { schema: { $ref: "#/components/schemas/Driver" } } }
        default: { $ref: "#/components/responses/Problem" }
    put:
      tags: [trip-svc]
      summary: Go online or offline, perhaps in another vehicle
      description: Going offline or changing vehicle withdraws the driver's offers.
      x-roles: [driver]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [online]
              properties:
                online: { type: boolean }
                vehicle: { $ref: "#/components/schemas/Vehicle" }
      responses: *driver_responses
  /v1/drivers/me/home:
    put:
      tags: [trip-svc]
      summary: Ask only for trips towards a point, for two hours
      description: A driver who is offline gets 409 `driver_unavailable`. Going offline ends it.
      x-roles: [driver]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Point" } } }
      responses: *driver_responses
    delete:
      tags: [trip-svc]
      summary: Take trips in any direction again
      x-roles: [driver]
      responses: *driver_responses
  /v1/drivers/me/stream:
    get:
      tags: [trip-svc]
      summary: Follow the caller's offers, trips and stops
      x-roles: [driver]
      parameters:
        - $ref: "#/components/parameters/LastEventId"
      responses:
        "200":
          description: Server-sent events. Each `state` is whole, and replaces the one before.
          content: { text/event-stream: { schema: { type: string } } }
          x-events:
            state: { $ref: "#/components/schemas/Driver" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/drivers:
    get:
      tags: [trip-svc]
      summary: List the drivers who have had an offer or set their state, by id
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [drivers, next]
                properties:
                  drivers: { type: array, items: { $ref: "#/components/schemas/Driver" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/drivers/{driver_id}:
    get:
      tags: [trip-svc]
      summary: A driver's state; the defaults for an id that has none
      x-roles: [operator]
      parameters:
        - { name: driver_id, in: path, required: true, schema: { $ref: "#/components/schemas/PersonId" } }
      responses: *driver_responses
  /v1/merchants/me/stream:
    get:
      tags: [trip-svc]
      summary: Follow the caller's open orders
      x-roles: [merchant]
      parameters:
        - $ref: "#/components/parameters/LastEventId"
      responses:
        "200":
          description: Server-sent events. Each `state` has the oldest 500, and replaces the one before.
          content: { text/event-stream: { schema: { type: string } } }
          x-events:
            state:
              type: object
              required: [trips]
              properties:
                trips: { type: array, items: { $ref: "#/components/schemas/Trip" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips/{trip_id}/rating:
    parameters:
      - { name: trip_id, in: path, required: true, schema: { type: string } }
    post:
      tags: [trip-svc]
      summary: Rate the other side of a completed trip, once
      x-roles: [rider, driver]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [stars]
              properties:
                stars: { type: integer, minimum: 1, maximum: 5 }
                comment: { type: string, maxLength: 500 }
      responses:
        "201":
          description: The rating.
          content: { application/json: { schema: { $ref: "#/components/schemas/Rating" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips/{trip_id}/ratings:
    parameters:
      - { name: trip_id, in: path, required: true, schema: { type: string } }
    get:
      tags: [trip-svc]
      summary: Read your own rating of a trip, or as an operator both
      x-roles: [rider, driver, operator]
      responses:
        "200":
          description: The ratings.
          content: { application/json: { schema: { $ref: "#/components/schemas/Ratings" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/ratings/{person_id}:
    parameters:
      - { name: person_id, in: path, required: true, schema: { type: string } }
    get:
      tags: [trip-svc]
      summary: Read a person's averages, or your own as `me`
      x-roles: [rider, driver, operator]
      responses:
        "200":
          description: The averages.
          content: { application/json: { schema: { $ref: "#/components/schemas/Reputation" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips/{trip_id}/sos:
    parameters:
      - { name: trip_id, in: path, required: true, schema: { type: string } }
    post:
      tags: [trip-svc]
      summary: Raise an alarm on this trip, or update your open one
      description: &sos_description >-
        No suspension, rate limit, key or body refuses it. A position that is not valid is left out, and a long note is cut.
      x-roles: [rider, driver]
      requestBody: &sos_body
        content:
          application/json:
            schema:
              type: object
              properties:
                position: { $ref: "#/components/schemas/Point" }
                note: { type: string, description: The first 500 bytes are kept. }
      responses: &sos_responses
        "201":
          description: The alarm.
          content: { application/json: { schema: { $ref: "#/components/schemas/Alarm" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sos:
    post:
      tags: [trip-svc]
      summary: Raise an alarm on the trip that you have under way, or without one
      description: *sos_description
      x-roles: [rider, driver]
      requestBody: *sos_body
      responses: *sos_responses
  /v1/alarms:
    get:
      tags: [trip-svc]
      summary: List alarms, newest first
      x-roles: [operator]
      parameters:
        - { name: status, in: query, schema: { type: string, enum: [open, closed], default: open } }
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/After" }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/Alarms" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/alarms/{alarm_id}/close:
    parameters:
      - { name: alarm_id, in: path, required: true, schema: { type: string } }
    post:
      tags: [trip-svc]
      summary: Close an alarm
      x-roles: [operator]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                resolution: { type: string, maxLength: 500 }
                version: { type: integer, minimum: 1, description: "The alarm's, as the operator saw it. If it has grown since, the reply is 409 `alarm_changed`." }
      responses:
        "200":
          description: The alarm.
          content: { application/json: { schema: { $ref: "#/components/schemas/Alarm" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/statements/{driver_id}:
    parameters:
      - { name: driver_id, in: path, required: true, schema: { type: string } }
    get:
      tags: [trip-svc]
      summary: Total a driver's trips, or your own as `me`
      x-roles: [driver, operator]
      parameters:
        - { name: city, in: query, required: true, schema: { type: string } }
        - { name: from, in: query, required: true, schema: { type: string, format: date } }
        - { name: to, in: query, required: true, schema: { type: string, format: date } }
      responses:
        "200":
          description: The totals.
          content: { application/json: { schema: { $ref: "#/components/schemas/Statement" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/statements/{driver_id}/csv:
    parameters:
      - { name: driver_id, in: path, required: true, schema: { type: string } }
    get:
      tags: [trip-svc]
      summary: Export a driver's trips, or your own as `me`
      x-roles: [driver, operator]
      parameters:
        - { name: city, in: query, required: true, schema: { type: string } }
        - { name: from, in: query, required: true, schema: { type: string, format: date } }
        - { name: to, in: query, required: true, schema: { type: string, format: date } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 1000 } }
        - { $ref: "#/components/parameters/After" }
      responses:
        "200":
          description: One page. See fares.md.
          headers: { Next-After: { description: The `after` of the next page if there is one., schema: { type: string } } }
          content: { text/csv: { schema: { type: string } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/exports/trips:
    get:
      tags: [trip-svc]
      summary: Export a city's ended trips
      x-roles: [operator]
      parameters:
        - { name: city, in: query, required: true, schema: { type: string } }
        - { name: from, in: query, required: true, schema: { type: string, format: date } }
        - { name: to, in: query, required: true, schema: { type: string, format: date } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 1000 } }
        - { $ref: "#/components/parameters/After" }
      responses:
        "200":
          description: One page. See fares.md.
          headers: { Next-After: { description: The `after` of the next page if there is one., schema: { type: string } } }
          content: { text/csv: { schema: { type: string } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/people/{person_id}/export:
    parameters:
      - { name: person_id, in: path, required: true, schema: { type: string } }
    get:
      tags: [market-svc]
      summary: Export a person's data, or your own as `me`
      x-roles: [rider, driver, merchant, operator]
      parameters:
        - name: part
          in: query
          schema:
            type: string
            default: profile
            enum: [profile, trips, offers, alarms, trails, queues, trackers, orders, bids, auctions, payments]
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 50, default: 50 } }
        - { $ref: "#/components/parameters/After" }
      responses:
        "200":
          description: One page of one part.
          content: { application/json: { schema: { $ref: "#/components/schemas/PersonExport" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/people/{person_id}/erase:
    parameters:
      - { name: person_id, in: path, required: true, schema: { type: string } }
    post:
      tags: [market-svc]
      summary: Erase a person, and keep the accounts
      x-roles: [operator]
      requestBody:
        content: { application/json: { schema: { type: object, properties: { write_off: { type: boolean, description: Write off what the person owes or is owed. }, leave_unsettled: { type: boolean, description: Leave that as it is under the pseudonym. } } } } }
      responses:
        "200":
          description: The person is erased.
          content: { application/json: { schema: { $ref: "#/components/schemas/Erasure" } } }
        "202":
          description: There is more. Send it again.
          content: { application/json: { schema: { $ref: "#/components/schemas/Erasure" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/suspensions:
    get:
      tags: [trip-svc]
      summary: List the suspended, by id
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [suspensions, next]
                properties:
                  suspensions: { type: array, items: { $ref: "#/components/schemas/Suspension" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/suspensions/{person_id}:
    parameters:
      - { name: person_id, in: path, required: true, schema: { $ref: "#/components/schemas/PersonId" } }
    put:
      tags: [trip-svc]
      summary: Suspend a person in every role, within 2 s
      x-roles: [operator]
      requestBody: { $ref: "#/components/requestBodies/Reason" }
      responses: &suspension_responses
        "200":
          description: The suspension.
          content: { application/json: { schema: { $ref: "#/components/schemas/Suspension" } } }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [trip-svc]
      summary: Lift a suspension
      x-roles: [operator]
      responses: *suspension_responses

  /v1/sales:
    get:
      tags: [market-svc]
      summary: List sales, newest first
      x-roles: [rider, merchant, operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [sales, next]
                properties:
                  sales: { type: array, items: { $ref: "#/components/schemas/Sale" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [market-svc]
      summary: Open a sale
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/SaleInput" } } }
      responses:
        "201":
          description: The sale.
          content: { application/json: { schema: { $ref: "#/components/schemas/Sale" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sales/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [market-svc]
      summary: Read a sale
      x-roles: [rider, merchant, operator]
      responses:
        "200":
          description: The sale.
          content: { application/json: { schema: { $ref: "#/components/schemas/Sale" } } }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [market-svc]
      summary: Change a sale
      description: "Only what is named changes, and the currency cannot. Each ticket type given is added or replaced whole. A null `closes_at` takes the end away."
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/SaleInput" } } }
      responses:
        "200":
          description: The sale.
          content: { application/json: { schema: { $ref: "#/components/schemas/Sale" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sales/{id}/orders:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      tags: [market-svc]
      summary: Order from a sale
      description: "`ticket_type` is required if the sale has several."
      x-roles: [rider]
      parameters:
        - { name: Prefer, in: header, schema: { type: string, enum: [respond-async] } }
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content: { application/json: { schema: { type: object, properties: { quantity: { type: integer, minimum: 1, maximum: 1000, default: 1 }, ticket_type: { type: string } } } } }
      responses:
        "201":
          description: "The order, which holds its stock."
          content: { application/json: { schema: { $ref: "#/components/schemas/Purchase" } } }
        "202":
          description: The order is durably queued. Poll its `Location`.
          content: { application/json: { schema: { $ref: "#/components/schemas/Purchase" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/orders:
    get:
      tags: [market-svc]
      summary: List the caller's orders, newest first
      x-roles: [rider, operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - { name: status, in: query, schema: { type: string, enum: [queued, refused, held, paid, canceled, expired] } }
        - { name: sale_id, in: query, schema: { type: string } }
        - { name: auction_id, in: query, schema: { type: string } }
        - { name: buyer_id, in: query, schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [orders, next]
                properties:
                  orders: { type: array, items: { $ref: "#/components/schemas/Purchase" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/orders/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [market-svc]
      summary: Read an order
      x-roles: [rider, operator]
      responses:
        "200":
          description: The order.
          content: { application/json: { schema: { $ref: "#/components/schemas/Purchase" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/orders/{id}/cancel:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      tags: [market-svc]
      summary: Give up an order
      description: Only an operator can cancel one that is paid.
      x-roles: [rider, operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200":
          description: The order.
          content: { application/json: { schema: { $ref: "#/components/schemas/Purchase" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/check-ins:
    post:
      tags: [market-svc]
      summary: Use up a booking
      x-roles: [driver, merchant, operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, required: [code], properties: { code: { type: string } } } } }
      responses:
        "200":
          description: What was booked.
          content: { application/json: { schema: { $ref: "#/components/schemas/CheckIn" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/auctions:
    get:
      tags: [market-svc]
      summary: List auctions, newest first
      x-roles: [rider, merchant, operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - { name: status, in: query, schema: { type: string, enum: [scheduled, open, closed, canceled] } }
        - { name: merchant_id, in: query, schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [auctions, next]
                properties:
                  auctions: { type: array, items: { $ref: "#/components/schemas/Auction" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [market-svc]
      summary: List a lot
      x-roles: [merchant, operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/AuctionInput" } } }
      responses:
        "201":
          description: The auction.
          content: { application/json: { schema: { $ref: "#/components/schemas/Auction" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/auctions/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [market-svc]
      summary: Read an auction
      x-roles: [rider, merchant, operator]
      responses:
        "200":
          description: The auction.
          content: { application/json: { schema: { $ref: "#/components/schemas/Auction" } } }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [market-svc]
      summary: Move or retitle an auction
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/AuctionEdit" } } }
      responses:
        "200":
          description: The auction.
          content: { application/json: { schema: { $ref: "#/components/schemas/Auction" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/auctions/{id}/cancel:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      tags: [market-svc]
      summary: Withdraw an auction
      x-roles: [merchant, operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200":
          description: The auction.
          content: { application/json: { schema: { $ref: "#/components/schemas/Auction" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/auctions/{id}/bids:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [market-svc]
      summary: List the bids that were taken, newest first
      x-roles: [rider, merchant, operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - { name: mine, in: query, schema: { type: boolean } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [bids, next]
                properties:
                  bids: { type: array, items: { $ref: "#/components/schemas/Bid" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [market-svc]
      summary: Bid
      x-roles: [rider]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, required: [amount], properties: { amount: { type: integer, minimum: 1, maximum: 1000000000000000 } } } } }
      responses:
        "201":
          description: "The bid, which was the highest when it was taken."
          content: { application/json: { schema: { $ref: "#/components/schemas/Bid" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/auctions/{id}/stream:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [market-svc]
      summary: Watch an auction
      x-roles: [rider, merchant, operator]
      parameters:
        - $ref: "#/components/parameters/LastEventId"
      responses:
        "200":
          description: "How it stands, at most five times a second, until it has ended."
          content: { text/event-stream: { schema: { type: string } } }
          x-events:
            auction: { $ref: "#/components/schemas/Auction" }
            outbid: { $ref: "#/components/schemas/Outbid" }
        "204":
          description: "It has ended, and the client has seen that."
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments:
    get:
      tags: [market-svc]
      summary: List the caller's payments, newest first
      description: A driver gets their trips' paid, refunded and written-off fares, with `url` and `reference` null.
      x-roles: [rider, driver, operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - { name: status, in: query, schema: { type: string, enum: [pending, failed, paid, unclaimed, refunded, written_off] } }
        - { name: order_id, in: query, schema: { type: string } }
        - { name: trip_id, in: query, schema: { type: string } }
        - { name: payer_id, in: query, schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [payments, next]
                properties:
                  payments: { type: array, items: { $ref: "#/components/schemas/Payment" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [market-svc]
      summary: Start to pay for an order or a trip
      x-roles: [rider, driver, operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/PaymentInput" } } }
      responses:
        "201":
          description: "The attempt, which may be one that was under way. Send the payer to its `url`, if it has one."
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments/providers:
    get:
      tags: [market-svc]
      summary: List the ways to pay that this server has set up
      x-roles: [rider, driver, operator]
      responses:
        "200":
          description: The providers.
          content:
            application/json:
              schema:
                type: object
                required: [providers]
                properties:
                  providers: { type: array, items: { type: string, enum: [manual, vnpay, stripe] } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [market-svc]
      summary: Read a payment
      x-roles: [rider, driver, operator]
      responses:
        "200":
          description: The payment.
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments/{id}/confirm:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      tags: [market-svc]
      summary: Say that a manual payment's money is in hand
      x-roles: [driver, operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content: { application/json: { schema: { type: object, properties: { reference: { type: string, maxLength: 200 } } } } }
      responses:
        "200":
          description: The payment.
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments/{id}/refund:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      tags: [market-svc]
      summary: Record that money has been given back
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200":
          description: The payment.
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments/{id}/write-off:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      tags: [market-svc]
      summary: Give up a trip's fare, or keep unclaimed money
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200":
          description: The payment.
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/ledger:
    get:
      tags: [market-svc]
      summary: List the movements of money, newest first
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - { name: payment_id, in: query, schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [entries, next]
                properties:
                  entries: { type: array, items: { $ref: "#/components/schemas/LedgerEntry" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments/vnpay/ipn:
    get:
      tags: [market-svc]
      summary: VNPay's signed notice
      x-roles: []
      security: []
      responses:
        "200":
          description: "The verdict, as VNPay defines it."
          content: { application/json: { schema: { type: object, properties: { RspCode: { type: string }, Message: { type: string } } } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments/vnpay/return:
    get:
      tags: [market-svc]
      summary: Where VNPay sends the browser
      x-roles: []
      security: []
      responses:
        "303":
          description: On to your own page.
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments/stripe/webhook:
    post:
      tags: [market-svc]
      summary: Stripe's signed event
      x-roles: []
      security: []
      responses:
        "204":
          description: "It is recorded, or of no concern."
        default: { $ref: "#/components/responses/Problem" }
  /v1/cities/{id}/zones:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [geo-svc]
      summary: List a city's zones, by id
      x-roles: [rider, driver, merchant, operator, service]
      responses:
        "200":
          description: All of them.
          content: { application/json: { schema: { type: object, required: [zones], properties: { zones: { type: array, items: { $ref: "#/components/schemas/Zone" } } } } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/cities/{id}/zones/{zone}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
      - { name: zone, in: path, required: true, schema: { type: string } }
    get:
      tags: [geo-svc]
      summary: Read a zone
      x-roles: [rider, driver, merchant, operator, service]
      responses:
        "200": { $ref: "#/components/responses/Zone" }
        default: { $ref: "#/components/responses/Problem" }
    put:
      tags: [geo-svc]
      summary: Add a zone, or change the settings that are given
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ZoneInput" } } }
      responses:
        "200": { $ref: "#/components/responses/Zone" }
        "201": { $ref: "#/components/responses/Zone" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [geo-svc]
      summary: Remove a zone, and its queue
      description: Refused with `in_use` while another zone's flat fare names it.
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      responses:
        "204":
          description: It has gone.
        default: { $ref: "#/components/responses/Problem" }
  /v1/cities/{id}/zones/{zone}/queue:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
      - { name: zone, in: path, required: true, schema: { type: string } }
    get:
      tags: [geo-svc]
      summary: An airport's or rank's queue
      x-roles: [driver, operator]
      responses:
        "200":
          description: A driver is shown only their own place.
          content: { application/json: { schema: { $ref: "#/components/schemas/Queue" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/offers/{offer_id}/counter:
    parameters:
      - { name: offer_id, in: path, required: true, schema: { type: string } }
    post:
      tags: [trip-svc]
      summary: Bid another amount than the rider's
      x-roles: [driver]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, required: [amount], properties: { amount: { type: integer } } } } }
      responses:
        "202":
          description: "The bid, which the rider may take."
          content: { application/json: { schema: { $ref: "#/components/schemas/FareBid" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/bids/{offer_id}/accept:
    parameters:
      - { name: offer_id, in: path, required: true, schema: { type: string } }
    post:
      tags: [trip-svc]
      summary: Take a driver's bid
      x-roles: [rider]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200":
          description: "The trip, at that fare."
          content: { application/json: { schema: { $ref: "#/components/schemas/Trip" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips/{trip_id}/bids:
    parameters:
      - { name: trip_id, in: path, required: true, schema: { type: string } }
    get:
      tags: [trip-svc]
      summary: The open bids on a trip
      x-roles: [rider, operator]
      responses:
        "200":
          description: Cheapest first.
          content: { application/json: { schema: { $ref: "#/components/schemas/FareBids" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips/{trip_id}/receipt:
    parameters:
      - { name: trip_id, in: path, required: true, schema: { type: string } }
    get:
      tags: [trip-svc]
      summary: The bill of a trip that has ended
      x-roles: [rider, driver, operator]
      responses:
        "200":
          description: Its lines add up to its total.
          content: { application/json: { schema: { $ref: "#/components/schemas/Receipt" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/trips/{trip_id}/trail:
    parameters:
      - { name: trip_id, in: path, required: true, schema: { type: string } }
    get:
      tags: [trip-svc]
      summary: The way that a trip went, from pickup to drop-off
      x-roles: [rider, driver, operator]
      responses:
        "200":
          description: A GeoJSON feature.
          content: { application/geo+json: { schema: { $ref: "#/components/schemas/Trail" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/webhooks:
    get:
      tags: [trip-svc]
      summary: List who gets events
      x-roles: [operator]
      responses:
        "200":
          description: "The webhooks, and Kafka if it is set up."
          content: { application/json: { schema: { type: object, required: [webhooks], properties: { webhooks: { type: array, items: { $ref: "#/components/schemas/Webhook" } } } } } }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [trip-svc]
      summary: Add a webhook
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: { application/json: { schema: { type: object, required: [url], properties: { url: { type: string, maxLength: 2000 }, events: { $ref: "#/components/schemas/Subjects" } } } } }
      responses:
        "201":
          description: "The webhook, with its `secret`, which is not shown again."
          content: { application/json: { schema: { $ref: "#/components/schemas/Webhook" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/webhooks/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    delete:
      tags: [trip-svc]
      summary: Remove a webhook
      x-roles: [operator]
      responses:
        "200":
          description: It has gone.
          content: { application/json: { schema: { type: object } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/webhooks/{id}/failures:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [trip-svc]
      summary: List the events that it has failed to take, oldest first
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [failures, next]
                properties:
                  failures: { type: array, items: { $ref: "#/components/schemas/Failure" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/webhooks/{id}/redeliver:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      tags: [trip-svc]
      summary: Try its failures again now, and enable it
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content: { application/json: { schema: { type: object, properties: { event_id: { type: string, description: Just this one. } } } } }
      responses:
        "200":
          description: How many were queued.
          content: { application/json: { schema: { type: object, required: [queued], properties: { queued: { type: integer } } } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/cities/{id}/drivers:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [geo-svc]
      summary: Where a city's drivers are
      x-roles: [operator]
      parameters:
        - { name: south, in: query, schema: { type: number } }
        - { name: west, in: query, schema: { type: number } }
        - { name: north, in: query, schema: { type: number } }
        - { name: east, in: query, schema: { type: number } }
      responses:
        "200":
          description: "Up to 20000 of those within the bounds, and counts of the whole city."
          content: { application/json: { schema: { $ref: "#/components/schemas/Fleet" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/cities/{id}/outline:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [geo-svc]
      summary: The borders of a city and its zones, thinned for drawing
      x-roles: [rider, driver, merchant, operator, service]
      responses:
        "200":
          description: "A FeatureCollection of MultiLineStrings whose lines are closed, the city's first. Each has an `id`, a `name` and a `kind`."
          content: { application/geo+json: { schema: { type: object } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/activity:
    get:
      tags: [trip-svc]
      summary: A city's last hour, by the minute of booking
      x-roles: [operator]
      parameters:
        - { name: city, in: query, required: true, schema: { type: string } }
      responses:
        "200":
          description: Minutes without a booking are left out.
          content: { application/json: { schema: { type: object, required: [minutes], properties: { minutes: { type: array, items: { $ref: "#/components/schemas/Minute" } } } } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/quoted-times:
    get:
      tags: [trip-svc]
      summary: How a city's quoted times compare with the real ones
      description: >-
        It covers the last 7 days, or the city's newest 10,000 ended trips if those reach less far. Only rides that
        went straight from their pickup to their drop-off count.
      x-roles: [operator]
      parameters:
        - { name: city, in: query, required: true, schema: { type: string } }
      responses:
        "200":
          description: In all, and by the hour of the city's clock at which the rides started. Hours without a ride are left out.
          content:
            application/json:
              schema:
                type: object
                required: [city, since, rides, median_error, median_bias, hours]
                properties:
                  city: { type: string }
                  since: { type: string, format: date-time }
                  rides: { type: integer }
                  median_error: { type: number, nullable: true, description: "The median of |quoted - real| / real, or null without rides." }
                  median_bias: { type: number, nullable: true, description: "The median of (quoted - real) / real. It is negative if quotes are too short." }
                  hours:
                    type: array
                    items:
                      type: object
                      required: [hour, rides, median_error, median_bias]
                      properties:
                        hour: { type: integer, minimum: 0, maximum: 23 }
                        rides: { type: integer }
                        median_error: { type: number }
                        median_bias: { type: number }
        default: { $ref: "#/components/responses/Problem" }
  /v1/audit:
    get:
      tags: [trip-svc]
      summary: List what operators have asked to change, newest first
      x-roles: [operator]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - { name: operator_id, in: query, schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [entries, next]
                properties:
                  entries: { type: array, items: { $ref: "#/components/schemas/AuditEntry" } }
                  next: { $ref: "#/components/schemas/Next" }
        default: { $ref: "#/components/responses/Problem" }
  /healthz:
    get:
      tags: [health]
      summary: The process is alive
      security: []
      responses:
        "200":
          description: Always.
          content:
            application/json:
              schema: { type: object, required: [status], properties: { status: { type: string, enum: [ok] } } }
        default: { $ref: "#/components/responses/Problem" }
  /readyz:
    get:
      tags: [health]
      summary: The daemon can do its main job; 503 says why not
      security: []
      responses:
        "200":
          description: Ready, though perhaps without a store that it can do without.
          content:
            application/json:
              schema:
                type: object
                required: [status, postgres, redis]
                properties:
                  status: { type: string, enum: [ready] }
                  postgres: { type: string, enum: [up, down] }
                  redis: { type: string, enum: [up, down, unused] }
        default: { $ref: "#/components/responses/Problem" }
  /metrics:
    get:
      tags: [health]
      summary: Prometheus metrics
      security: []
      responses:
        "200": { description: The text format., content: { text/plain: { schema: { type: string } } } }
        default: { $ref: "#/components/responses/Problem" }

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer, bearerFormat: JWT }

  parameters:
    Lat: { name: lat, in: query, required: true, schema: { $ref: "#/components/schemas/Lat" } }
    Lon: { name: lon, in: query, required: true, schema: { $ref: "#/components/schemas/Lon" } }
    Limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 500, default: 50 } }
    After: { name: after, in: query, description: The `next` of the page before., schema: { type: string } }
    TripId: { name: trip_id, in: path, required: true, schema: { type: string } }
    LastEventId: { name: Last-Event-ID, in: header, description: Resumes after that event., schema: { type: string } }
    IfMatch: { name: If-Match, in: header, description: "An `ETag` that was read, or `*`. If it has changed since, or does not exist, the reply is 412 `precondition_failed`.", schema: { type: string } }
    IfNoneMatch: { name: If-None-Match, in: header, description: "`*` adds it only if it does not exist. Otherwise the reply is 412 `precondition_failed`.", schema: { type: string } }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A repeat gets the first success again. Keys are per caller and last at least 24 h.
      schema: { type: string, minLength: 1, maxLength: 255 }

  requestBodies:
    Reason:
      content:
        application/json:
          schema: { type: object, properties: { reason: { $ref: "#/components/schemas/Reason" }, version: { $ref: "#/components/schemas/SeenVersion" } } }

  responses:
    Trip:
      description: The trip, as it now is.
      content: { application/json: { schema: { $ref: "#/components/schemas/Trip" } } }
    City:
      description: The city.
      headers: &etag
        ETag: { description: "For `If-Match`. It changes with the settings and the boundary.", schema: { type: string } }
      content: { application/json: { schema: { $ref: "#/components/schemas/City" } } }
    Zone:
      description: The zone.
      headers: *etag
      content: { application/json: { schema: { $ref: "#/components/schemas/Zone" } } }
    Problem:
      description: A refusal. 429 and 503 come with `Retry-After`.
      content: { application/problem+json: { schema: { $ref: "#/components/schemas/Problem" } } }

  schemas:
    Lat: { type: number, minimum: -90, maximum: 90 }
    Lon: { type: number, minimum: -180, maximum: 180 }
    Time: { type: string, format: date-time, pattern: '^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$' }
    PersonId: { type: string, minLength: 1, maxLength: 64, description: The `sub` of the person's token. }
    Reason: { type: string, maxLength: 500, description: Only operators can read it. }
    Next: { type: string, nullable: true, description: "The `after` of the next page, or null on the last." }
    Seats: { type: integer, minimum: 1, maximum: 60 }
    Product: { type: string, enum: [ride, pool, delivery] }
    Products: { type: array, items: { $ref: "#/components/schemas/Product" }, description: "What can be booked. By default, all." }
    Pricing: { type: string, enum: [upfront, metered], default: upfront }
    Surge: { type: number, minimum: 1, maximum: 5, description: What the fare is multiplied by. }
    Status: { type: string, enum: [ordered, scheduled, searching, accepted, arrived, in_progress, completed, canceled, expired] }
    VehicleClass: { type: string, enum: [standard, comfort, premium, van, motorbike] }
    Features:
      type: array
      items: { type: string, enum: [wheelchair, child_seat, pets, bike_rack, large_luggage, electric] }
    Point:
      type: object
      required: [lat, lon]
      properties:
        lat: { $ref: "#/components/schemas/Lat" }
        lon: { $ref: "#/components/schemas/Lon" }
    Money:
      type: object
      required: [amount, currency]
      properties:
        amount: { type: integer, minimum: 0, description: In the currency's minor unit. }
        currency: { type: string, pattern: "^[A-Z]{3}$" }

    Fix:
      type: object
      required: [lat, lon]
      description: Unknown fields are ignored. A negative reading means unknown.
      properties:
        lat: { $ref: "#/components/schemas/Lat" }
        lon: { $ref: "#/components/schemas/Lon" }
        at:
          description: RFC 3339 with an offset, or Unix seconds or milliseconds. Without it, the time of arrival.
          oneOf: [{ type: string }, { type: number }]
        accuracy_m: { type: number }
        speed_mps: { type: number }
        heading_deg: { type: number }
    Tracker:
      type: object
      required: [id, driver_id, created_at]
      properties:
        id: { type: string }
        driver_id: { $ref: "#/components/schemas/PersonId" }
        created_at: { type: string, format: date-time }
        url: { type: string, description: Only in the reply that makes it. }
    MessageNumber:
      type: integer
      minimum: 1
      description: Only on the link, in an answer. It is the number of the phone's message that is answered.
    LocationReply:
      type: object
      required: [accepted, dropped, offers, trips]
      properties:
        message: { $ref: "#/components/schemas/MessageNumber" }
        accepted: { type: integer }
        dropped:
          type: array
          items:
            type: object
            required: [index, reason]
            properties:
              index: { type: integer }
              reason: { type: string, enum: [invalid, null_island, in_future, too_old, out_of_order] }
        offers: { type: array, items: { $ref: "#/components/schemas/Offer" } }
        trips: { type: array, items: { $ref: "#/components/schemas/TripInHand" } }
        stops: { $ref: "#/components/schemas/Stops" }
        queues: { type: array, items: { $ref: "#/components/schemas/QueuePlace" } }
        advice: { $ref: "#/components/schemas/Point" }
      description: "`stops` and `queues` are there while the driver has any, and `advice` while an idle one would do better to wait at that point."
    Partial:
      type: boolean
      description: >-
        Present, and true, when drivers may be missing: a shard of Redis within reach is down, or has lost
        its data in the last seconds. Ask again rather than show that there are no cars.
    NearbyDriver:
      type: object
      required: [lat, lon, distance_m, age_s]
      properties:
        id: { $ref: "#/components/schemas/PersonId" }
        lat: { $ref: "#/components/schemas/Lat" }
        lon: { $ref: "#/components/schemas/Lon" }
        distance_m: { type: number }
        age_s: { type: integer }
    Eta:
      type: object
      required: [finishing_another_ride, pickup_expected_at]
      description: Sent while a next trip or a booking is `accepted`, on connecting and whenever either member changes.
      properties:
        finishing_another_ride: { type: boolean }
        pickup_expected_at: { type: string, format: date-time, nullable: true, description: "Null once the driver of a next trip is free, unless it was booked ahead." }
    Position:
      type: object
      required: [lat, lon, at]
      properties:
        lat: { $ref: "#/components/schemas/Lat" }
        lon: { $ref: "#/components/schemas/Lon" }
        heading_deg: { type: integer }
        at: { $ref: "#/components/schemas/Time" }

    Tariff:
      type: object
      required: [base, per_km, per_minute, minimum]
      description: In the currency's minor unit. Each of a city's `class_tariffs` has a `vehicle_class`, and no other tariff does. It shows only what it sets, and has the city's pricing, fees and free times otherwise.
      properties:
        base: &rate { type: integer, minimum: 0, maximum: 1000000000 }
        per_km: *rate
        per_minute: *rate
        minimum: *rate
        pricing: { $ref: "#/components/schemas/Pricing" }
        waiting_per_minute: *rate
        free_waiting_s: { type: integer, minimum: 0, maximum: 3600, default: 180 }
        cancellation_fee: *rate
        free_cancel_s: { type: integer, minimum: 0, maximum: 3600, default: 120 }
        vehicle_class: { $ref: "#/components/schemas/VehicleClass" }
    Dispatch:
      type: object
      properties:
        mode: { type: string, enum: [direct, grab, bid], default: direct }
        policy: { type: string, enum: [assignment, nearest], default: assignment }
        travel_factor: { type: number, minimum: 0.001, maximum: 10, default: 1, description: Multiplies every travel time. }
        offer_s: { type: integer, minimum: 1, maximum: 600, default: 15, description: Time to answer an offer. }
        search_s: { type: integer, minimum: 1, maximum: 3600, default: 300, description: Time until a search expires. }
        radius_m: { type: integer, minimum: 100, maximum: 50000, default: 3000, description: Where a search starts. }
        max_radius_m: { type: integer, minimum: 100, maximum: 50000, default: 15000, description: What it widens to. }
        grab_size: { type: integer, minimum: 1, maximum: 50, default: 10, description: Drivers in a grab round. }
        no_show_s: { type: integer, minimum: 0, maximum: 3600, default: 300, description: Wait before a no-show. }
        silence_s: { type: integer, minimum: 1, maximum: 3600, default: 180, description: Silence that loses a driver the trip before pickup. }
        lead_s: { type: integer, minimum: 1, maximum: 7200, default: 1200, description: How long before a booked time its search starts. }
        bid_s: { type: integer, minimum: 1, maximum: 600, default: 30, description: How long a driver's bid stands. }
        bid_min_percent: { type: integer, minimum: 1, maximum: 100, default: 70, description: Of the quoted fare. }
        bid_max_percent: { type: integer, minimum: 100, maximum: 1000, default: 200 }
        pin: { type: boolean, default: false, description: Whether every ride needs its rider's code to start. }
        next_trip_s: { type: integer, minimum: 0, maximum: 1800, default: 120, description: "How near its end, in driving time, a ride must be for its driver to be offered the next. 0 turns next trips off." }
        planning_s: { type: integer, minimum: 0, maximum: 3600, default: 180, description: "The longest that a trip in busy streets goes without an offer while its plan is improved, and at most four fifths of `search_s`. 0 makes every offer at once." }
        boarding_s: { type: integer, minimum: 0, maximum: 600, default: 30, description: How long a car is taken to stand at each pickup when its stops are planned. }
    PoolTerms:
      type: object
      properties:
        wait_s: { type: integer, minimum: 1, maximum: 3600, default: 300, description: The longest wait for a car that is shared. }
        detour_s: { type: integer, minimum: 0, maximum: 3600, default: 180, description: The most time in the car over the direct way. }
        discount_percent: { type: integer, minimum: 0, maximum: 90, default: 25 }
    DeliveryTerms:
      type: object
      properties:
        answer_s: { type: integer, minimum: 1, maximum: 3600, default: 300, description: Time for the merchant to accept. }
        lead_s: { type: integer, minimum: 0, maximum: 3600, default: 900, description: How long before the order is ready its search starts. }
        freshness_s: { type: integer, minimum: 1, maximum: 86400, default: 2400, description: From ready to delivered. }
        orders_max: { type: integer, minimum: 1, maximum: 12, default: 3, description: Carried at once. }
    DemandRules:
      type: object
      properties:
        window_s: { type: integer, minimum: 2, maximum: 3600, default: 600, description: How far back requests count. }
        advice: { type: boolean, default: true, description: Whether idle drivers are told where to wait. }
        surge_max: { type: number, minimum: 1, maximum: 5, default: 1, description: The cap on surge. 1 is off. }
    DemandMap:
      type: object
      required: [at, window_s, cells]
      properties:
        at: { type: string, format: date-time, nullable: true, description: Null while there is no map. }
        window_s: { type: integer, nullable: true }
        cells:
          type: array
          items:
            type: object
            required: [cell, lat, lon, bbox, drivers, requests, surge]
            properties:
              cell: { type: string, description: A geohash of six characters. }
              lat: { $ref: "#/components/schemas/Lat" }
              lon: { $ref: "#/components/schemas/Lon" }
              bbox: { $ref: "#/components/schemas/Box" }
              drivers: { type: integer, description: Idle. }
              requests: { type: integer, description: "Within the window, counting each rider's latest." }
              surge: { $ref: "#/components/schemas/Surge" }
    Box: { type: array, minItems: 4, maxItems: 4, items: { type: number }, description: "West, south, east, north." }
    CityInput:
      type: object
      description: >-
        A new city needs `name`, `currency`, `timezone`, `tariff` and `boundary`. One that exists keeps whatever is
        left out, also inside an object; a list is replaced whole; null restores a default. What else a GET gives may be sent back.
      properties:
        name: { type: string, maxLength: 200 }
        currency: { type: string, pattern: "^[A-Z]{3}$" }
        timezone: { type: string, example: America/New_York }
        products: { $ref: "#/components/schemas/Products" }
        tariff: { $ref: "#/components/schemas/Tariff" }
        class_tariffs: { type: array, items: { $ref: "#/components/schemas/Tariff" } }
        dispatch: { $ref: "#/components/schemas/Dispatch" }
        pool: { $ref: "#/components/schemas/PoolTerms" }
        delivery: { $ref: "#/components/schemas/DeliveryTerms" }
        demand: { $ref: "#/components/schemas/DemandRules" }
        boundary:
          type: object
          description: Any GeoJSON holding polygons, taken as their union. Without it, a city keeps its own.
    City:
      type: object
      required: [id, name, currency, timezone, products, tariff, dispatch, pool, delivery, demand, area_km2, bbox]
      properties:
        id: { type: string }
        name: { type: string }
        currency: { type: string }
        timezone: { type: string }
        products: { $ref: "#/components/schemas/Products" }
        tariff: { $ref: "#/components/schemas/Tariff" }
        class_tariffs: { type: array, items: { $ref: "#/components/schemas/Tariff" } }
        dispatch: { $ref: "#/components/schemas/Dispatch" }
        pool: { $ref: "#/components/schemas/PoolTerms" }
        delivery: { $ref: "#/components/schemas/DeliveryTerms" }
        demand: { $ref: "#/components/schemas/DemandRules" }
        area_km2: { type: number }
        bbox: { $ref: "#/components/schemas/Box" }
        neighbours: { type: array, items: { type: string }, description: The cities within 3 km of it. }
        warnings: { $ref: "#/components/schemas/Warnings" }
    Warnings: { type: array, items: { type: string }, description: "Only in the reply to a PUT: a sentence for each zone that reaches outside its city." }

    RideInput:
      type: object
      required: [pickup, dropoff]
      properties:
        pickup: { $ref: "#/components/schemas/Point" }
        dropoff: { $ref: "#/components/schemas/Point" }
        product: { $ref: "#/components/schemas/Product" }
        seats: { $ref: "#/components/schemas/Seats" }
        vehicle_class: { $ref: "#/components/schemas/VehicleClass" }
        features: { $ref: "#/components/schemas/Features" }
        rider_id: { $ref: "#/components/schemas/PersonId" }
        passenger: { $ref: "#/components/schemas/Passenger" }
        pickup_at: { type: string, description: "For later: RFC 3339, or a time such as `2030-06-01T08:30` on the city's clock." }
      description: >
        The product is `ride` unless given. An operator must give `rider_id` or `passenger`. Without a
        `vehicle_class`, any but a motorbike will do, and for a delivery any at all.
    Order:
      type: object
      required: [merchant_id]
      description: For a delivery alone, whose pickup is the merchant's place.
      properties:
        merchant_id: { $ref: "#/components/schemas/PersonId" }
        reference: { type: string, maxLength: 200, description: The shop's own. }
        items:
          type: array
          maxItems: 100
          items:
            type: object
            required: [name]
            properties:
              name: { type: string, minLength: 1, maxLength: 200 }
              quantity: { type: integer, minimum: 1, maximum: 1000, default: 1 }
    Quote:
      type: object
      required: [id, city, fare, surge, distance_m, duration_s, pickup_eta_s, eta_s, expires_at]
      properties:
        id: { type: string }
        city: { type: string }
        fare: { $ref: "#/components/schemas/Money" }
        surge: { $ref: "#/components/schemas/Surge" }
        pool: { $ref: "#/components/schemas/PoolTerms" }
        delivery: { $ref: "#/components/schemas/DeliveryTerms" }
        distance_m: { type: integer }
        duration_s: { type: integer, description: From pickup to drop-off. }
        pricing: { $ref: "#/components/schemas/Pricing" }
        source: { $ref: "#/components/schemas/TravelSource" }
        bidding: { $ref: "#/components/schemas/Bidding" }
        pickup_at: { $ref: "#/components/schemas/Time" }
        pickup_local: { type: string, description: "`pickup_at` on the city's clock." }
        tariff: { $ref: "#/components/schemas/Tariff" }
        pickup_eta_s: { type: integer, nullable: true, description: "For the nearest suitable empty car, or null if none is in reach." }
        partial: { $ref: "#/components/schemas/Partial" }
        eta_s: { type: integer, description: "The driving from now to the drop-off: the sum of those two." }
        expires_at: { $ref: "#/components/schemas/Time" }
    Route:
      type: object
      required: [distance_m, duration_s, polyline, source]
      properties:
        distance_m: { type: integer }
        duration_s: { type: integer }
        polyline: { type: string, description: "In the encoded polyline format, at five decimals. An estimate's is a straight line." }
        source: { $ref: "#/components/schemas/TravelSource" }
    TravelSource:
      type: string
      enum: [map, osrm, estimate]
      description: What gave a distance and a time. It is `estimate` where no map has streets near both points and a route between them.
    Needs:
      type: object
      required: [classes, seats, features]
      properties:
        classes: { type: array, items: { $ref: "#/components/schemas/VehicleClass" } }
        seats: { $ref: "#/components/schemas/Seats" }
        features: { $ref: "#/components/schemas/Features" }
    Vehicle:
      type: object
      nullable: true
      description: Left out of a request, the driver keeps the one they have.
      properties:
        class: { $ref: "#/components/schemas/VehicleClass" }
        seats: { type: integer, minimum: 1, maximum: 60, default: 4, description: For riders. }
        features: { $ref: "#/components/schemas/Features" }
        description: { type: string, maxLength: 100, example: Yellow estate car }
        plate: { type: string, maxLength: 32 }
    Offer:
      type: object
      required: [id, trip_id, product, pickup, dropoff, fare, needs, distance_m, duration_s, pickup_distance_m, expires_at]
      description: To a driver who has stops, it gives the `stops` that accepting would make.
      properties:
        id: { type: string }
        trip_id: { type: string }
        product: { $ref: "#/components/schemas/Product" }
        pickup: { $ref: "#/components/schemas/Point" }
        dropoff: { $ref: "#/components/schemas/Point" }
        fare: { $ref: "#/components/schemas/Money" }
        discount: { type: integer, description: What a voucher has taken off the fare. }
        surge: { $ref: "#/components/schemas/Surge" }
        pool: { $ref: "#/components/schemas/PoolTerms" }
        delivery: { $ref: "#/components/schemas/DeliveryTerms" }
        needs: { $ref: "#/components/schemas/Needs" }
        distance_m: { type: integer }
        duration_s: { type: integer }
        pricing: { $ref: "#/components/schemas/Pricing" }
        source: { $ref: "#/components/schemas/TravelSource" }
        bidding: { $ref: "#/components/schemas/Bidding" }
        pickup_at: { $ref: "#/components/schemas/Time" }
        pickup_local: { type: string, description: "`pickup_at` on the city's clock." }
        queue: { type: string, description: The airport or rank whose queue serves it. }
        pin: { type: boolean, description: Whether `start` needs the rider's code. }
        bid: { type: integer, description: "The driver's, which awaits the rider." }
        pickup_distance_m: { type: integer, description: In a straight line from the driver. }
        pickup_eta_s: { type: integer, description: How long the driver is expected to need to reach the pickup. }
        next_trip: { type: boolean, description: "Present while the driver has a ride to finish first, which `pickup_eta_s` and `stops` include." }
        ready_at: { $ref: "#/components/schemas/Time" }
        stops: { $ref: "#/components/schemas/Stops" }
        expires_at: { $ref: "#/components/schemas/Time" }
    Trip:
      type: object
      required: [id, status, version, city, product, rider_id, driver_id, vehicle, pickup, dropoff, fare, needs,
                 note, distance_m, duration_s, created_at, updated_at]
      description: "`pickup_by` and `dropoff_by` are the promises of a pooled ride or a delivery, once they are made."
      properties:
        id: { type: string }
        driver_rating: { $ref: "#/components/schemas/Average" }
        rider_rating: { $ref: "#/components/schemas/Average" }
        erased: { type: boolean, description: "One of its people was erased, and its places are now 0, 0." }
        status: { $ref: "#/components/schemas/Status" }
        version: { type: integer, description: Rises by one with each event. }
        city: { type: string }
        product: { $ref: "#/components/schemas/Product" }
        rider_id: { $ref: "#/components/schemas/PersonId" }
        reserved_driver_id: { type: string, description: "The driver who holds a booking, until somebody accepts it. It stays on one that is canceled or expires before that." }
        reserved_vehicle: { $ref: "#/components/schemas/Vehicle" }
        driver_id: { type: string, nullable: true }
        vehicle: { $ref: "#/components/schemas/Vehicle" }
        pickup: { $ref: "#/components/schemas/Point" }
        dropoff: { $ref: "#/components/schemas/Point" }
        fare: { $ref: "#/components/schemas/Money" }
        discount: { type: integer, description: What a voucher has taken off the fare. }
        surge: { $ref: "#/components/schemas/Surge" }
        pool: { $ref: "#/components/schemas/PoolTerms" }
        delivery: { $ref: "#/components/schemas/DeliveryTerms" }
        needs: { $ref: "#/components/schemas/Needs" }
        note: { type: string, nullable: true }
        order: { $ref: "#/components/schemas/Order" }
        pricing: { $ref: "#/components/schemas/Pricing" }
        source: { $ref: "#/components/schemas/TravelSource" }
        bidding: { $ref: "#/components/schemas/Bidding" }
        pickup_at: { $ref: "#/components/schemas/Time" }
        pickup_local: { type: string, description: "`pickup_at` on the city's clock." }
        queue: { type: string, description: The airport or rank whose queue serves it. }
        pin: { type: boolean, description: Whether `start` needs the rider's code. }
        cancellation_fee: { type: integer, description: What is owed for a canceled trip. }
        fare_pending: { type: boolean, description: "The trip is completed, but `fare` is an estimate until its trail can be read." }
        passenger: { $ref: "#/components/schemas/Passenger" }
        code: { type: string, description: "Of a delivery or a ride with a `pin`, for its rider and operators only." }
        ready_at: { $ref: "#/components/schemas/Time" }
        finishing_another_ride: { type: boolean, description: Present while the driver is still on the ride before this one. }
        pickup_expected_at: { type: string, format: date-time, description: "When the driver should arrive, while they are finishing another ride or have accepted a booking. It changes without a new `version`." }
        pickup_by: { $ref: "#/components/schemas/Time" }
        dropoff_by: { $ref: "#/components/schemas/Time" }
        distance_m: { type: integer, description: As estimated on booking. }
        duration_s: { type: integer, description: As estimated on booking. }
        created_at: { $ref: "#/components/schemas/Time" }
        updated_at: { $ref: "#/components/schemas/Time" }
    Rating:
      type: object
      required: [trip_id, given_by, stars, comment, created_at]
      properties:
        trip_id: { type: string }
        given_by: { type: string, enum: [rider, driver] }
        stars: { type: integer }
        comment: { type: string, nullable: true }
        created_at: { $ref: "#/components/schemas/Time" }
    Ratings:
      type: object
      required: [ratings]
      properties:
        ratings: { type: array, items: { $ref: "#/components/schemas/Rating" } }
    Average:
      type: object
      required: [average, count]
      properties:
        average: { type: number, minimum: 1, maximum: 5 }
        count: { type: integer }
    Reputation:
      type: object
      properties:
        rider: { $ref: "#/components/schemas/Average" }
        driver: { $ref: "#/components/schemas/Average" }
    Alarm:
      type: object
      required: [id, version, status, trip_id, city, raised_by, person_id, position, position_source, position_at, note, created_at, closed_at, closed_by, resolution]
      properties:
        id: { type: string }
        version: { type: integer, description: Rises with each change. }
        status: { type: string, enum: [open, closed] }
        trip_id: { type: string, nullable: true }
        city: { type: string, nullable: true, description: "The trip's, or else the one that the position is in." }
        raised_by: { type: string, enum: [rider, driver] }
        person_id: { $ref: "#/components/schemas/PersonId" }
        position: { type: object, nullable: true, properties: { lat: { type: number }, lon: { type: number } } }
        position_source: { type: string, nullable: true, description: "`sender`, or `car` for the car's last position when the sender gave none." }
        position_at: { type: string, nullable: true, description: When the position was taken. }
        note: { type: string, nullable: true }
        created_at: { $ref: "#/components/schemas/Time" }
        closed_at: { type: string, nullable: true }
        closed_by: { type: string, nullable: true }
        resolution: { type: string, nullable: true }
    Alarms:
      type: object
      required: [alarms, next]
      properties:
        alarms: { type: array, items: { $ref: "#/components/schemas/Alarm" } }
        next: { $ref: "#/components/schemas/Next" }
    Statement:
      type: object
      required: [driver_id, city, from, to, timezone, totals]
      properties:
        driver_id: { $ref: "#/components/schemas/PersonId" }
        city: { type: string }
        from: { type: string }
        to: { type: string }
        timezone: { type: string }
        totals: { type: array, items: { $ref: "#/components/schemas/StatementTotal" } }
    StatementTotal:
      type: object
      required: [currency, completed, canceled, total, total_decimal, lines]
      properties:
        currency: { type: string }
        completed: { type: integer }
        canceled: { type: integer }
        total: { type: integer }
        total_decimal: { type: string }
        lines: { type: array, items: { $ref: "#/components/schemas/StatementLine" } }
    StatementLine:
      type: object
      required: [kind, amount, decimal]
      properties:
        kind: { type: string }
        amount: { type: integer }
        decimal: { type: string }
    PersonExport:
      type: object
      required: [items, next]
      properties:
        items: { type: array, items: { type: object }, description: See safety.md. }
        next: { $ref: "#/components/schemas/Next" }
    Erasure:
      type: object
      required: [done]
      properties:
        done: { type: boolean }
        seen: { type: boolean, description: "Only there, as false, if nobody of that id was found." }
        notice: { type: string, description: "With `seen`, for showing to the operator." }
        takings:
          description: What the company has ever taken in and kept for the person's trips and lots, if anything.
          type: array
          items: { type: object, required: [currency, amount], properties: { currency: { type: string }, amount: { type: integer } } }
    RideBooking:
      type: object
      description: A ride that is booked ahead, as a driver's lists show it. Until the driver holds it, its places are rounded to 0.01°.
      required: [id, status, version, city, pickup_at, pickup_local, pickup, dropoff, fare, needs, distance_m, duration_s]
      properties:
        id: { type: string, description: The trip's. }
        status: { type: string, enum: [scheduled, searching] }
        version: { type: integer }
        city: { type: string }
        pickup_at: { $ref: "#/components/schemas/Time" }
        pickup_local: { type: string, description: "`pickup_at` on the city's clock." }
        pickup: { $ref: "#/components/schemas/Point" }
        dropoff: { $ref: "#/components/schemas/Point" }
        fare: { $ref: "#/components/schemas/Money" }
        discount: { type: integer, description: What a voucher has taken off the fare. }
        pricing: { $ref: "#/components/schemas/Pricing" }
        needs: { $ref: "#/components/schemas/Needs" }
        distance_m: { type: integer }
        duration_s: { type: integer }
    TripInHand:
      type: object
      required: [id, status, version]
      properties:
        id: { type: string }
        status: { type: string, enum: [accepted, arrived, in_progress] }
        version: { type: integer }
    Event:
      type: object
      required: [version, status, at, action, actor]
      properties:
        version: { type: integer }
        status: { $ref: "#/components/schemas/Status" }
        at: { $ref: "#/components/schemas/Time" }
        action: { type: string, enum: [request, confirm, refuse, release, accept, take, assign, expire, arrive, start, complete, cancel, unassign, no_show, undeliverable, settle, reserve, unreserve] }
        actor: { type: string, enum: [rider, driver, merchant, operator, timer] }
        driver_id: { type: string, description: "Who took the trip or was reserved for it, had it, or gave it up. Hidden from other drivers." }
        actor_id: { type: string, description: For operators only. }
        match: { $ref: "#/components/schemas/Match" }
        reason: { $ref: "#/components/schemas/Reason" }
    Driver:
      type: object
      required: [id, online, suspended, vehicle, offers, trips, stops, stops_version]
      properties:
        id: { $ref: "#/components/schemas/PersonId" }
        rating: { $ref: "#/components/schemas/Average" }
        online: { type: boolean }
        suspended: { type: boolean }
        vehicle: { $ref: "#/components/schemas/Vehicle" }
        offers: { type: array, items: { $ref: "#/components/schemas/Offer" } }
        trips: { type: array, items: { $ref: "#/components/schemas/TripInHand" } }
        stops_version: { type: integer }
        stops: { $ref: "#/components/schemas/Stops" }
        bookings: { type: array, description: "Those that the driver is reserved for, soonest first.", items: { $ref: "#/components/schemas/RideBooking" } }
        home:
          type: object
          description: The point towards which the driver wants trips. Only they are shown it.
          required: [lat, lon, until]
          properties:
            lat: { $ref: "#/components/schemas/Lat" }
            lon: { $ref: "#/components/schemas/Lon" }
            until: { $ref: "#/components/schemas/Time" }
    Stops:
      type: array
      description: In driving order.
      items:
        type: object
        required: [trip_id, kind, lat, lon]
        properties:
          trip_id: { type: string }
          kind: { type: string, enum: [pickup, dropoff] }
          lat: { $ref: "#/components/schemas/Lat" }
          lon: { $ref: "#/components/schemas/Lon" }
    Match:
      type: object
      required: [reason, pickup_eta_s, nearest_eta_s, candidates, travel]
      description: Why the driver who accepted was offered the trip. For operators only.
      properties:
        reason: { type: string, enum: [nearest, best_overall, nearest_left, on_the_way, first_to_accept, queue, bid, booked,
                                       next_trip, waited_longest, likelier_to_accept] }
        pickup_eta_s: { type: integer }
        nearest_eta_s: { type: integer, description: The least of any candidate. }
        candidates: { type: integer, description: The cars that could have taken it. }
        travel: { type: string, enum: [estimate, osrm, map] }
    Suspension:
      type: object
      required: [person_id, reason, suspended_by, suspended_at, seen]
      properties:
        person_id: { $ref: "#/components/schemas/PersonId" }
        reason: { type: string, nullable: true }
        suspended_by: { $ref: "#/components/schemas/PersonId" }
        suspended_at: { $ref: "#/components/schemas/Time" }
        seen: { type: boolean, nullable: true, description: Whether anybody of this id had been seen by then. Null if that could not be found out. }
        notice: { type: string, description: "For the operator, when `seen` is false." }

    TicketType:
      type: object
      required: [id, stock, price]
      properties:
        id: { type: string, maxLength: 40 }
        name: { type: string, maxLength: 200 }
        stock: { type: integer, minimum: 0, maximum: 1000000000 }
        price: { type: integer, minimum: 0, maximum: 1000000000000 }
        voucher_amount: { type: integer, description: "What each takes off one ride. 0, the default, sells a booking instead." }
        voucher_days: { type: integer, minimum: 1, maximum: 3650, default: 90 }
        remaining: { type: integer, readOnly: true }
    SaleInput:
      type: object
      description: "A new sale needs `title` and `currency`, and either `stock` and `price` or up to 50 `ticket_types`."
      properties:
        title: { type: string, minLength: 1, maxLength: 200 }
        currency: { type: string }
        stock: { type: integer, minimum: 0, maximum: 1000000000 }
        price: { type: integer, minimum: 0, maximum: 1000000000000 }
        voucher_amount: { type: integer, description: "What each takes off one ride. 0, the default, sells a booking instead." }
        voucher_days: { type: integer, minimum: 1, maximum: 3650, default: 90 }
        ticket_types: { type: array, items: { $ref: "#/components/schemas/TicketType" } }
        per_buyer_limit: { type: integer, minimum: 1, default: 1, description: Over all its ticket types. }
        hold_s: { type: integer, minimum: 1, maximum: 2592000, default: 600, description: Time to pay. }
        opens_at: { type: string, format: date-time }
        closes_at: { type: string, format: date-time, nullable: true }
    Sale:
      type: object
      required: [id, version, title, currency, stock, remaining, price, ticket_types, per_buyer_limit, hold_s, opens_at, closes_at]
      properties:
        id: { type: string }
        version: { type: integer }
        title: { type: string }
        currency: { type: string }
        stock: { type: integer }
        remaining: { type: integer }
        price: { type: integer, description: The lowest. }
        ticket_types: { type: array, items: { $ref: "#/components/schemas/TicketType" } }
        per_buyer_limit: { type: integer }
        hold_s: { type: integer }
        opens_at: { $ref: "#/components/schemas/Time" }
        closes_at: { type: string, format: date-time, nullable: true }
    Purchase:
      type: object
      required: [id, status, version, sale_id, auction_id, buyer_id, ticket_type, quantity, amount, currency, reason, created_at, expires_at, passes]
      description: "An order from a sale, or of the winner of an auction."
      properties:
        id: { type: string }
        status: { type: string, enum: [queued, refused, held, paid, canceled, expired] }
        version: { type: integer }
        sale_id: { type: string, nullable: true }
        auction_id: { type: string, nullable: true }
        buyer_id: { $ref: "#/components/schemas/PersonId" }
        ticket_type: { type: string, nullable: true }
        quantity: { type: integer }
        amount: { type: integer }
        currency: { type: string }
        reason: { type: string, nullable: true, description: "Of a refusal: `sold_out` or `buyer_limit`." }
        created_at: { $ref: "#/components/schemas/Time" }
        expires_at: { type: string, nullable: true, description: When its hold lapses. }
        passes: { type: array, items: { $ref: "#/components/schemas/Pass" } }
    Pass:
      type: object
      required: [kind, code]
      properties:
        kind: { type: string, enum: [booking, voucher] }
        code: { type: string }
        amount: { type: integer }
        expires_at: { $ref: "#/components/schemas/Time" }
        checked_in_at: { type: string, format: date-time, nullable: true }
    CheckIn:
      type: object
      required: [order_id, sale_id, auction_id, title, ticket_type, quantity, checked_in_at]
      properties:
        order_id: { type: string }
        sale_id: { type: string, nullable: true }
        auction_id: { type: string, nullable: true }
        title: { type: string }
        ticket_type: { type: string, nullable: true }
        quantity: { type: integer }
        checked_in_at: { $ref: "#/components/schemas/Time" }
    AuctionEdit:
      type: object
      properties:
        title: { type: string, minLength: 1, maxLength: 200 }
        opens_at: { type: string, format: date-time }
        closes_at: { type: string, format: date-time, description: A time in the past closes it now. }
        extend_s: { type: integer, minimum: 0, maximum: 86400, default: 0, description: The quiet spell that must follow the last bid. }
    AuctionInput:
      type: object
      required: [title, opening_price, increment, currency, closes_at]
      properties:
        title: { type: string, minLength: 1, maxLength: 200 }
        currency: { type: string }
        opening_price: { type: integer, minimum: 0, maximum: 1000000000000 }
        increment: { type: integer, minimum: 1, maximum: 1000000000000 }
        reserve: { type: integer, minimum: 0, maximum: 1000000000000 }
        opens_at: { type: string, format: date-time }
        closes_at: { type: string, format: date-time }
        extend_s: { type: integer, minimum: 0, maximum: 86400, default: 0, description: The quiet spell that must follow the last bid. }
        hold_s: { type: integer, minimum: 1, maximum: 2592000, default: 3600, description: Time for the winner to pay. }
    Auction:
      type: object
      required: [id, version, status, merchant_id, title, currency, opening_price, increment, reserve_met, extend_s, hold_s, opens_at, closes_at, bid_count, price, minimum_bid, winner_id]
      properties:
        id: { type: string }
        version: { type: integer }
        status: { type: string, enum: [scheduled, open, closed, canceled] }
        merchant_id: { type: string, nullable: true }
        title: { type: string }
        currency: { type: string }
        opening_price: { type: integer }
        increment: { type: integer }
        reserve: { type: integer, description: For operators and its merchant only. }
        reserve_met: { type: boolean }
        extend_s: { type: integer }
        hold_s: { type: integer }
        opens_at: { $ref: "#/components/schemas/Time" }
        closes_at: { $ref: "#/components/schemas/Time" }
        bid_count: { type: integer }
        price: { type: integer, description: "The opening price, then the highest bid, then the winner's." }
        minimum_bid: { type: integer }
        winner_id: { type: string, nullable: true, description: "Null until it has closed. It is `someone` for all but operators, the seller and the winner." }
    Bid:
      type: object
      required: [auction_id, number, amount, at]
      properties:
        auction_id: { type: string }
        number: { type: integer }
        amount: { type: integer }
        at: { $ref: "#/components/schemas/Time" }
        bidder_id: { type: string, description: For operators and the bidder only. }
        is_void: { type: boolean, description: "Only there, as true, if it led while its bidder was suspended." }
    Outbid:
      type: object
      required: [number, price]
      properties:
        number: { type: integer, description: Of the watcher's own bid. }
        price: { type: integer }
    PaymentInput:
      type: object
      description: One of `order_id` and `trip_id` is required.
      properties:
        order_id: { type: string }
        trip_id: { type: string }
        provider: { type: string, enum: [manual, vnpay, stripe], default: manual }
    Payment:
      type: object
      required: [id, version, status, reason, order_id, trip_id, payer_id, provider, amount, currency, url, reference, created_at, expires_at]
      properties:
        id: { type: string }
        version: { type: integer }
        status: { type: string, enum: [pending, failed, paid, unclaimed, refunded, written_off] }
        reason: { type: string, nullable: true, description: "`under_review` while pending, or why the money bought nothing. See market.md." }
        refunded_amount: { type: integer, description: How much has gone back. }
        order_id: { type: string, nullable: true }
        trip_id: { type: string, nullable: true }
        payer_id: { $ref: "#/components/schemas/PersonId" }
        provider: { type: string }
        amount: { type: integer }
        currency: { type: string }
        url: { type: string, nullable: true }
        reference: { type: string, nullable: true, description: "The provider's, for the money." }
        created_at: { $ref: "#/components/schemas/Time" }
        expires_at: { $ref: "#/components/schemas/Time" }
    LedgerEntry:
      type: object
      required: [id, at, payment_id, from_account, to_account, amount, currency, actor_id]
      properties:
        id: { type: string }
        at: { $ref: "#/components/schemas/Time" }
        payment_id: { type: string }
        from_account: { type: string }
        to_account: { type: string }
        amount: { type: integer }
        currency: { type: string }
        actor_id: { type: string, nullable: true }
    ZoneInput:
      type: object
      description: >-
        A new zone needs `name`, `kind` and `boundary`. One that exists keeps whatever is left out, and null
        restores a default. What else a GET gives may be sent back.
      properties:
        name: { type: string, maxLength: 200 }
        kind: { type: string, enum: [airport, rank, no_pickup, area] }
        surcharge: { type: integer, description: On a trip that starts here. }
        dropoff_surcharge: { type: integer, description: On one that ends here. }
        flat_fare: { type: integer, description: For a ride between here and the rest of the city. 0 is none. }
        flat_fare_zone: { type: string, description: Limits the flat fare to rides whose other end is in that zone. }
        grace_s: { type: integer, minimum: 1, maximum: 3600, default: 300, description: How long a queued driver may be outside or silent. }
        boundary: { type: object, description: "Any GeoJSON holding polygons, taken as their union. Without it, a zone keeps its own." }
    Zone:
      type: object
      required: [id, city, name, kind, surcharge, dropoff_surcharge, flat_fare, grace_s, area_km2, bbox]
      properties:
        id: { type: string }
        city: { type: string }
        name: { type: string, maxLength: 200 }
        kind: { type: string, enum: [airport, rank, no_pickup, area] }
        surcharge: { type: integer, description: On a trip that starts here. }
        dropoff_surcharge: { type: integer, description: On one that ends here. }
        flat_fare: { type: integer, description: For a ride between here and the rest of the city. 0 is none. }
        flat_fare_zone: { type: string, description: Limits the flat fare to rides whose other end is in that zone. }
        grace_s: { type: integer, minimum: 1, maximum: 3600, default: 300, description: How long a queued driver may be outside or silent. }
        area_km2: { type: number }
        bbox: { $ref: "#/components/schemas/Box" }
        warnings: { $ref: "#/components/schemas/Warnings" }
    Queue:
      type: object
      required: [length, drivers]
      properties:
        length: { type: integer }
        drivers: { type: array, items: { type: object, required: [id, place], properties: { id: { type: string }, place: { type: integer } } } }
    QueuePlace:
      type: object
      required: [city, zone, place, length]
      properties:
        city: { type: string }
        zone: { type: string }
        place: { type: integer, description: From 1. }
        length: { type: integer }
    Bidding:
      type: object
      required: [price, min, max]
      description: "What the rider has named, and the bounds of that and of any bid."
      properties:
        price: { type: integer }
        min: { type: integer }
        max: { type: integer }
    FareBid:
      type: object
      required: [id, trip_id, driver_id, fare, vehicle, pickup_eta_s, expires_at]
      properties:
        id: { type: string }
        driver_rating: { $ref: "#/components/schemas/Average" }
        trip_id: { type: string }
        driver_id: { $ref: "#/components/schemas/PersonId" }
        fare: { $ref: "#/components/schemas/Money" }
        vehicle: { $ref: "#/components/schemas/Vehicle" }
        pickup_eta_s: { type: integer, nullable: true }
        expires_at: { $ref: "#/components/schemas/Time" }
    FareBids:
      type: object
      required: [bids]
      properties:
        bids: { type: array, items: { $ref: "#/components/schemas/FareBid" } }
    ReceiptLine:
      type: object
      required: [kind, amount, decimal]
      properties:
        kind: { type: string, enum: [base, distance, time, minimum, flat_fare, agreed_fare, fare, surge, pool_discount, surcharge, waiting, voucher, cancellation] }
        name: { type: string, description: Of a surcharge's zone. }
        amount: { type: integer }
        decimal: { type: string, description: In the currency's major unit. }
    Receipt:
      type: object
      required: [trip_id, status, ended_at, currency, lines, total, total_decimal, meter]
      properties:
        trip_id: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        ended_at: { $ref: "#/components/schemas/Time" }
        currency: { type: string }
        lines: { type: array, items: { $ref: "#/components/schemas/ReceiptLine" } }
        total: { type: integer }
        total_decimal: { type: string }
        meter:
          type: object
          nullable: true
          properties:
            distance_m: { type: integer }
            duration_s: { type: integer }
            distance_from: { type: string, enum: [trail, partial, estimate] }
            filled_m: { type: integer, description: The part of the distance that the trail did not cover. }
            dropped_off_at: { type: string, format: date-time, description: "Where the meter stopped, if `complete` was held up." }
        ended_early:
          type: object
          description: The ride ended well short of its drop-off, and is priced by `meter`.
          properties: { booked_m: { type: integer }, booked_fare: { type: integer } }
        note: { type: string, description: "Why the fare is not simply the quote or the trail's, for the rider to read." }
    SeenVersion: { type: integer, minimum: 1, description: "The trip's version as the caller saw it. If it has another now, the reply is 409 `trip_changed`." }
    Passenger:
      type: object
      required: [name]
      description: Who is to be picked up. An operator who gives this and no `rider_id` books for a caller, who has no account.
      properties:
        name: { type: string, maxLength: 200 }
        phone: { type: string, maxLength: 40 }
    Trail:
      type: object
      required: [type, geometry, properties]
      properties:
        type: { type: string, enum: [Feature] }
        geometry: { type: object, nullable: true, description: "A LineString; a Point if the car never moved; null without fixes." }
        properties:
          type: object
          required: [distance_m, times, gaps]
          properties:
            distance_m: { type: integer, nullable: true }
            times: { type: array, items: { $ref: "#/components/schemas/Time" } }
            gaps: { type: array, items: { $ref: "#/components/schemas/Route" }, description: The streets that the meter takes the car to have driven where there are no fixes. }
    Subjects: { type: array, items: { type: string, enum: [trip, order, auction, payment, sos] }, description: None means all. }
    Webhook:
      type: object
      required: [id, kind, url, events, disabled, backlog, created_at]
      properties:
        id: { type: string }
        kind: { type: string, enum: [webhook, kafka] }
        url: { type: string, nullable: true }
        events: { $ref: "#/components/schemas/Subjects" }
        secret: { type: string }
        disabled: { type: boolean, description: Its receiver answered 410. }
        backlog: { type: integer, description: Counted up to 100000. }
        created_at: { $ref: "#/components/schemas/Time" }
    Failure:
      type: object
      required: [id, event_id, type, attempts, error, created_at, next_attempt_at]
      properties:
        id: { type: string }
        event_id: { type: string }
        type: { type: string }
        attempts: { type: integer }
        error: { type: string }
        created_at: { $ref: "#/components/schemas/Time" }
        next_attempt_at: { type: string, nullable: true, description: Null once it has been given up. }
    FleetDriver:
      type: object
      required: [id, lat, lon, state]
      properties:
        id: { $ref: "#/components/schemas/PersonId" }
        lat: { $ref: "#/components/schemas/Lat" }
        lon: { $ref: "#/components/schemas/Lon" }
        heading_deg: { type: integer }
        state: { type: string, enum: [idle, offered, busy, offline] }
    Fleet:
      type: object
      required: [drivers, in_view, counts]
      properties:
        drivers: { type: array, items: { $ref: "#/components/schemas/FleetDriver" } }
        in_view: { type: integer }
        partial: { $ref: "#/components/schemas/Partial" }
        counts: { type: object, properties: { idle: { type: integer }, offered: { type: integer }, busy: { type: integer }, offline: { type: integer } } }
    Minute:
      type: object
      required: [at, requested, completed, canceled, expired, fares]
      properties:
        at: { $ref: "#/components/schemas/Time" }
        requested: { type: integer }
        completed: { type: integer }
        canceled: { type: integer }
        expired: { type: integer }
        fares: { type: integer, description: What those that have ended came to. }
    AuditEntry:
      type: object
      required: [id, at, operator_id, method, path, body, request_id, status, code]
      properties:
        id: { type: string }
        at: { $ref: "#/components/schemas/Time" }
        operator_id: { $ref: "#/components/schemas/PersonId" }
        method: { type: string }
        path: { type: string }
        body: { type: object, nullable: true, description: "Without outlines, addresses, notes, reasons and codes." }
        person_id: { type: string, nullable: true, description: Whom the path or the body names. }
        request_id: { type: string }
        status: { type: integer, nullable: true, description: Null if no reply is known. }
        code: { type: string, nullable: true }
    Problem:
      type: object
      required: [type, title, status, code, detail]
      description: RFC 9457. Programs should go by `code`.
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        detail: { type: string }
        request_id: { type: string }
        message: { $ref: "#/components/schemas/MessageNumber" }
        errors:
          type: array
          description: With `invalid_input`, each wrong field, up to 50.
          items:
            type: object
            required: [field, message]
            properties:
              field: { type: string, example: pickup.lat }
              message: { type: string }
        code:
          type: string
          enum: [malformed_request, malformed_json, bad_signature, unauthenticated, forbidden, suspended, own_deal,
                 not_found, method_not_allowed, request_timeout, illegal_transition, trip_changed,
                 alarm_changed, not_at_pickup, not_at_dropoff, fare_pending, just_booked, booking_taken, bookings_overlap, offer_taken,
                 offer_expired, offer_answered, driver_busy, driver_unavailable, vehicle_unsuitable,
                 vehicle_full, stops_changed, code_locked, rider_busy, rider_suspended, merchant_suspended,
                 too_early, limit_reached, not_open, sale_closed, sold_out, buyer_limit, stock_taken,
                 auction_closed, bid_too_low, wrong_status, checked_in, already_paid, nothing_due,
                 payment_under_way, voucher_used, already_leading, already_rated, person_busy, in_use,
                 precondition_failed, body_too_large, invalid_input, invalid_boundary, idempotency_mismatch,
                 outside_service_area, pickup_forbidden, quote_invalid, quote_expired, wrong_code,
                 unknown_ticket_type, voucher_invalid, rate_limited, too_many_streams, headers_too_large,
                 internal_error, provider_failed, overloaded, unavailable, outcome_unknown]

// Debian has no types for Leaflet, and docs/openapi.yaml describes the API's JSON.
declare module "*/leaflet.esm.min.js";
type Json = any;
type Leaflet = any;
type Point = { lat: number; lon: number };
type Ends = { pickup?: Point; dropoff?: Point };
type Content = Node | string | number | false | null | undefined | Content[];

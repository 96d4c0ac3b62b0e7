// The part of k6 that the scripts use. Debian does not package k6's own types.
declare const __ENV: Record<string, string | undefined>;
declare const console: { error(message: string): void };

declare module "k6" {
    export function check<T>(value: T, claims: Record<string, (value: T) => boolean>): boolean;
    export function sleep(seconds: number): void;
}

declare module "k6/crypto" {
    export function hmac(hash: "sha256", key: string, text: string, output: "base64rawurl"): string;
}

declare module "k6/encoding" {
    export function b64encode(text: string, alphabet: "rawurl"): string;
}

declare module "k6/execution" {
    const execution: { scenario: { iterationInTest: number }; vu: { idInTest: number } };
    export default execution;
}

declare module "k6/http" {
    export interface Request {
        method: string;
        url: string;
        body: string | null;
        params: { headers: Record<string, string>; tags: { name: string } };
    }
    const http: {
        batch(requests: Request[]): { status: number; body: string | null }[];
        expectedStatuses(...statuses: (number | { min: number; max: number })[]): object;
        setResponseCallback(callback: object): void;
    };
    export default http;
}

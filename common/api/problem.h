/* Every way in which a request can be refused, with its code, HTTP status and title. SQL functions
 * return the same codes as their outcomes. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

// clang-format off
#define PROBLEMS(X)                                                                                \
    X(malformed_request,     400, "The request is not valid HTTP/1.1.")                            \
    X(malformed_json,        400, "The body is not valid JSON.")                                   \
    X(bad_signature,         400, "The callback's signature is wrong or too old.")                 \
    X(unauthenticated,       401, "The request needs a valid bearer token.")                       \
    X(forbidden,             403, "The caller's role may not do this.")                            \
    X(suspended,             403, "An operator has suspended the caller.")                         \
    X(own_deal,              403, "Nobody may be on both sides of one deal.")                      \
    X(not_found,             404, "There is no such thing, or it is somebody else's.")             \
    X(method_not_allowed,    405, "The path does not take this method.")                           \
    X(request_timeout,       408, "The request did not arrive in time.")                           \
    X(illegal_transition,    409, "The trip's current status does not allow this.")                \
    X(trip_changed,          409, "The trip has changed since the caller saw it.")                 \
    X(alarm_changed,         409, "More has been added to the alarm. Look at it again first.")     \
    X(not_at_pickup,         409, "The driver's position is not at the pickup.")                   \
    X(not_at_dropoff,        409, "The driver's position is not at the drop-off.")                 \
    X(fare_pending,          409, "The fare awaits the trip's trail. Ask again shortly.")          \
    X(just_booked,           409, "The same booking or order was made moments ago.")               \
    X(booking_taken,         409, "The booking has a driver already.")                             \
    X(bookings_overlap,      409, "The driver has another booking too close to this one.")         \
    X(offer_taken,           409, "The trip no longer needs this driver.")                         \
    X(offer_expired,         409, "The offer has run out.")                                        \
    X(offer_answered,        409, "The offer has been answered already.")                          \
    X(driver_busy,           409, "The driver already has a trip.")                                \
    X(driver_unavailable,    409, "The driver is offline, suspended or unknown.")                  \
    X(vehicle_unsuitable,    409, "The vehicle does not meet the trip's needs.")                   \
    X(vehicle_full,          409, "The vehicle would have no room at some stop.")                  \
    X(stops_changed,         409, "The driver's stops have changed since the offer.")              \
    X(code_locked,           409, "Too many wrong codes. Only an operator can end this trip.")     \
    X(rider_busy,            409, "The rider already has a ride under way.")                       \
    X(rider_suspended,       409, "An operator has suspended the rider.")                          \
    X(merchant_suspended,    409, "An operator has suspended the merchant.")                       \
    X(too_early,             409, "The rider's waiting time is not over.")                         \
    X(limit_reached,         409, "There are as many of these as there may be.")                   \
    X(not_open,              409, "The sale or auction has not opened yet.")                       \
    X(sale_closed,           409, "The sale has closed.")                                          \
    X(sold_out,              409, "There is not that much left.")                                  \
    X(buyer_limit,           409, "The buyer would have more than the sale allows.")               \
    X(stock_taken,           409, "The stock cannot be less than what orders hold.")               \
    X(auction_closed,        409, "The auction has ended.")                                        \
    X(bid_too_low,           409, "The bid is below the least that is taken now.")                 \
    X(wrong_status,          409, "Its current status does not allow this.")                       \
    X(checked_in,            409, "The booking has been checked in.")                              \
    X(already_paid,          409, "It has been paid for already.")                                 \
    X(nothing_due,           409, "There is nothing to pay for it.")                               \
    X(payment_under_way,     409, "Another attempt to pay for it is under way.")                   \
    X(voucher_used,          409, "A trip has one of the order's vouchers.")                       \
    X(already_leading,       409, "The caller has the highest bid already.")                       \
    X(already_rated,         409, "The caller has rated this trip already.")                       \
    X(person_busy,           409, "The person has something under way.")                           \
    X(in_use,                409, "It cannot be removed while something depends on it.")           \
    X(precondition_failed,   412, "It has changed since it was read. Nothing was changed.")        \
    X(body_too_large,        413, "The body is over this route's limit.")                          \
    X(invalid_input,         422, "Some fields are wrong.")                                        \
    X(invalid_boundary,      422, "The boundary is not an area.")                                  \
    X(idempotency_mismatch,  422, "The idempotency key was used for another request.")             \
    X(outside_service_area,  422, "No city serves this ride.")                                     \
    X(pickup_forbidden,      422, "The pickup is in a zone that allows none.")                     \
    X(quote_invalid,         422, "The quote was not made for this rider and this ride.")          \
    X(quote_expired,         422, "The quote has run out. Ask for a new one.")                     \
    X(wrong_code,            422, "The code is not the customer's.")                               \
    X(unknown_ticket_type,   422, "ticket_type must name one of the sale's.")                      \
    X(voucher_invalid,       422, "The voucher cannot be used for this ride.")                     \
    X(rate_limited,          429, "The caller is sending too fast.")                               \
    X(too_many_streams,      429, "The caller has too many streams open.")                         \
    X(headers_too_large,     431, "The request line and headers are over the limit.")              \
    X(internal_error,        500, "Something broke on our side. The log has the cause.")           \
    X(provider_failed,       502, "The payment provider gave no page to pay on.")                  \
    X(overloaded,            503, "The service is too busy. Nothing was changed.")                 \
    X(unavailable,           503, "The service cannot do this just now. Nothing was changed.")     \
    X(outcome_unknown,       503, "It may have happened. Retry with the same key.")
// clang-format on

enum problem {
    PROBLEM_none,
#define X(code, status, title) PROBLEM_##code,
    PROBLEMS(X)
#undef X
        PROBLEM_COUNT
};

const char *problem_code(enum problem problem);
int problem_status(enum problem problem);

/* An unknown code gives PROBLEM_internal_error. */
enum problem problem_from_code(const char *code);

/* Returns the problem to report for a failed call that cannot have changed anything. The outcome of
 * such a call is never unknown. */
enum problem problem_of_reading(enum problem problem);

/* Returns an RFC 9457 problem document. If `detail` is NULL, the title is used in its place. */
json_t *problem_document(enum problem problem, const char *detail);

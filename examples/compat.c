/* Asks whether a device supports a data type. */
#include <inferdiag/inferdiag.h>
#include <stdio.h>

int main(void) {
  inferdiag_report* report = NULL;
  inferdiag_error* error = NULL;
  if (inferdiag_compat(NULL, "{\"device\": \"Tesla T4\", \"dtype\": \"bfloat16\"}", &report, &error) != INFERDIAG_OK) {
    fprintf(stderr, "%s\n", error != NULL ? inferdiag_error_message(error) : "out of memory");
    inferdiag_error_free(error);
    return 2;
  }
  printf("%s: %s\n", inferdiag_report_verdict(report), inferdiag_report_reason(report));
  inferdiag_report_free(report);
  return 0;
}

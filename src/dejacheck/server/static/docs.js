// The API's viewer. Its validator is off, since that would call another site.

SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#viewer",
  validatorUrl: null,
  tryItOutEnabled: true,
  /** @param {{headers: Record<string, string>}} request */
  requestInterceptor(request) {
    const token = sessionStorage.token || localStorage.session;
    if (token) request.headers.Authorization ??= `Bearer ${token}`;
    return request;
  },
});

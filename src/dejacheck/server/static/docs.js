// The API's viewer. Its validator is off, since that would call another site.

SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#viewer",
  validatorUrl: null,
  tryItOutEnabled: true,
  requestInterceptor(request) {
    if (sessionStorage.token) request.headers.Authorization ??= `Bearer ${sessionStorage.token}`;
    return request;
  },
});

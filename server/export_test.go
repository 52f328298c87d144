package server

// Router gives tests the routes as they are served.
var Router = (*Server).router

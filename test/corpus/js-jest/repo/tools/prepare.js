jest.setTimeout(20000);

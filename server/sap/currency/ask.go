package currency

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// Ask is [Load] for a user who may not read tables. It makes one call for each currency, so many at a time.
func Ask(ctx context.Context, client *rfc.Client, parallel int) (Decimals, error) {
	list, err := client.Read(ctx, "BAPI_CURRENCY_GETLIST", nil)
	if err != nil {
		return nil, err
	}
	currencies := list.Rows("CURRENCY_LIST")
	if len(currencies) == 0 {
		return nil, errors.New("BAPI_CURRENCY_GETLIST names no currency in this client")
	}
	places := make([]int, len(currencies))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(parallel, 1))
	for i, row := range currencies {
		group.Go(func() error {
			name := row.Text("CURRENCY")
			output, err := client.Read(ctx, "BAPI_CURRENCY_GETDECIMALS", abap.Struct{"CURRENCY": abap.Scalar(name)})
			if err != nil {
				return err
			}
			// An answer that is left initial would read as no decimals.
			answer := output.Struct("CURRENCY_DECIMALS")
			if places[i], err = strconv.Atoi(answer.Text("CURDECIMALS")); err != nil || places[i] < 0 || answer.Text("CURRENCY") != name {
				return fmt.Errorf("BAPI_CURRENCY_GETDECIMALS gives no decimals for currency %s", name)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	decimals := Decimals{}
	for i, row := range currencies {
		if places[i] != StandardDecimals {
			decimals[row.Text("CURRENCY")] = places[i]
		}
	}
	return decimals, nil
}
